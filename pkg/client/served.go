package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// Served returns the model that the cluster's scorers serve under a name, for
// use in a [Request]. The fingerprint may be "" while they serve one version.
// If none serves it, Served waits, and tells onWait so if that is not nil.
func (c *Client) Served(ctx context.Context, name, fingerprint string, onWait func(reason string)) (model.Served, error) {
	roster, _, err := c.scorers()
	if err != nil {
		return nil, err
	}
	for told := ""; ; {
		if err := wait.Sleep(ctx, broker.RollCallTime); err != nil {
			return nil, err
		}
		workers, _ := roster.Workers()
		scorers, others := versions(workers, name, fingerprint)
		if len(scorers) > 1 {
			return nil, fmt.Errorf("scorers serve %s with the fingerprints %s: choose one in the spec, or stop the others",
				name, strings.Join(slices.Sorted(maps.Keys(scorers)), " and "))
		}
		reason := "no scorer serves " + strings.TrimSuffix(name+"@"+fingerprint, "@")
		if len(others) > 0 {
			reason += ", only " + strings.Join(others, ", ")
		}
		reason += messages.OutageOf(workers, name+"@"+fingerprint)
		for version, ids := range scorers {
			m := &served{client: c, name: name, fingerprint: version}
			for _, id := range ids {
				if answered, err := m.ask(ctx, id); err != nil {
					return nil, fmt.Errorf("the description of %s: %w", name, err)
				} else if answered {
					return m, nil
				}
			}
			reason = "the scorers that serve " + name + " do not answer"
		}
		if reason != told && onWait != nil {
			onWait(reason)
		}
		told = reason
	}
}

// versions returns the scorers of each version of a model, and the other models
// that are served by name.
func versions(workers []messages.Worker, name, fingerprint string) (scorers map[string][]string, others []string) {
	scorers = map[string][]string{}
	for _, w := range workers {
		for _, service := range w.Serves {
			if version, ok := strings.CutPrefix(service, name+"@"); ok && (fingerprint == "" || version == fingerprint) {
				scorers[version] = append(scorers[version], w.ID)
			} else if strings.Contains(service, "@") {
				others = append(others, service)
			}
		}
	}
	slices.Sort(others)
	return scorers, slices.Compact(others)
}

// A served model is known by a scorer's description.
type served struct {
	client            *Client
	name, fingerprint string
	info              diffusion.Info
	codec             codec.Codec
}

// ask takes the model's description from a scorer, if that answers.
func (s *served) ask(ctx context.Context, scorer string) (answered bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	service := messages.Model{Name: s.name, Fingerprint: s.fingerprint}.Service()
	reply, lost := s.client.broker.Conn.RequestWithContext(ctx, messages.DescribeSubject(scorer), []byte(service))
	if lost != nil {
		return false, nil
	}
	var description messages.Description
	body, err := messages.Decode(reply.Data, &description)
	switch s.info = description.Info; {
	case err != nil:
		return true, err
	case description.Cause != "":
		return true, errors.New(description.Cause)
	}
	if err = json.Unmarshal(body, &s.codec); err == nil && (s.codec.Dim() != s.info.Dim || s.codec.GivenDim() > s.info.GivenDim) {
		err = errors.New("its codec does not fit its rows")
	}
	return true, err
}

func (s *served) Name() string         { return s.name }
func (s *served) Fingerprint() string  { return s.fingerprint }
func (s *served) Info() diffusion.Info { return s.info }
func (s *served) Codec() *codec.Codec  { return &s.codec }

// Open returns the model as the cluster's scorers evaluate it.
func (s *served) Open(o model.Options) (diffusion.Denoiser, error) {
	return s.client.Denoiser(context.Background(), s, o)
}
