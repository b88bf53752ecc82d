package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A config holds the keys of a scheduler's file that bear on its network.
type config struct {
	Scheduler    `yaml:",inline"`
	FlowSigmas   bool    `yaml:"use_flow_sigmas"`
	FlowShift    float64 `yaml:"flow_shift"`
	InvertSigmas bool    `yaml:"invert_sigmas"`
	TimestepType string  `yaml:"timestep_type"`
}

// FromDiffusers reads a scheduler_config.json as the class that it names would:
// with that class's keys and defaults. It drops the keys that choose a solver or
// a grid. A file that names no class is read as the keys of a [Scheduler].
func FromDiffusers(text []byte) (Scheduler, error) {
	// Python writes -Infinity, which a JSON parser refuses and YAML reads as a word.
	var keys map[string]yaml.Node
	if err := yaml.Unmarshal(text, &keys); err != nil {
		return Scheduler{}, notAScheduler(err)
	}
	var c config
	name := keys["_class_name"]
	if !name.IsZero() {
		own, err := findClass(name.Value)
		if err != nil {
			return Scheduler{}, err
		}
		if keys, err = own.ownKeys(keys); err != nil {
			return Scheduler{}, err
		}
		c.Scheduler = own.defaults
	}
	kept := yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		kept.Content = append(kept.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, new(keys[key]))
	}
	before := c.Scheduler
	if err := kept.Decode(&c); err != nil {
		return Scheduler{}, notAScheduler(err)
	}
	if before.BetaStart > 0 && c.BetaStart == 0 && len(c.TrainedBetas) == 0 && c.BetaSchedule != "squaredcos_cap_v2" {
		return Scheduler{}, errors.New("beta_start is 0, so the first timestep has no noise")
	}
	return c.scheduler()
}

func notAScheduler(err error) error {
	return fmt.Errorf("not a diffusers scheduler: %s", strings.Join(strings.Fields(err.Error()), " "))
}

func findClass(name string) (class, error) {
	plain := strings.TrimPrefix(name, "Flax") // as a pipeline of PyTorch reads it
	if c, ok := classes[plain]; ok {
		return c, nil
	}
	why := cmp.Or(refused[plain], `is not one that Ebb knows: if its keys mean what they do in Ebb, remove "_class_name"`)
	return class{}, fmt.Errorf("the scheduler %.40q %s", name, why)
}

// ownKeys returns the keys that the class obeys. A key that no class has may come
// from a later diffusers and change the network's meaning, unless it is turned off.
func (c class) ownKeys(all map[string]yaml.Node) (map[string]yaml.Node, error) {
	own := map[string]yaml.Node{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		value := all[key]
		harmless := value.ShortTag() == "!!null" || value.Value == "false"
		if key == "predict_epsilon" { // early versions had it in place of prediction_type
			harmless = value.Value == "true"
		}
		switch {
		case slices.Contains(strings.Fields(c.keys), key):
			own[key] = value
		case !harmless && !strings.HasPrefix(key, "_") && !slices.Contains(knownKeys, key):
			return nil, fmt.Errorf("the scheduler's key %.40q is not one that Ebb knows: remove it if it does not describe the network", key)
		}
	}
	return own, nil
}

func (c config) scheduler() (Scheduler, error) {
	s := c.Scheduler
	switch {
	case c.InvertSigmas:
		return s, errors.New("invert_sigmas is not supported: turn the time around in a served function")
	case c.TimestepType == "continuous" && s.Prediction == V:
		return s, errors.New("a continuous timestep_type " + preconditioned)
	case c.FlowSigmas:
		s.Schedule, s.Shift = Flow, c.FlowShift
	case s.Schedule == "" && s.BetaSchedule == "" && len(s.TrainedBetas) == 0:
		return s, errors.New(`the scheduler has no betas, no "schedule" and no "_class_name"`)
	}
	return s, nil
}
