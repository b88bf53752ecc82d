package model

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Spec is a user's description of a model, in YAML or JSON.
type Spec struct {
	Text []byte
	Dir  string // the folder that its paths are relative to
	// ReadPoints reads a file of numbers that the spec names. Package kinds sets
	// it, so that a program that only loads model files links no file format.
	ReadPoints func(path string) (*table.Frame, error)
}

// Kind returns the value of the key "kind".
func (s Spec) Kind() (string, error) {
	var head struct {
		Kind string `yaml:"kind"`
	}
	if err := yaml.Unmarshal(s.Text, &head); err != nil {
		return "", specError(err)
	}
	if head.Kind == "" {
		return "", errors.New(`the spec has no "kind"`)
	}
	return head.Kind, nil
}

// Decode fills the struct that v points to, which needs a field for "kind".
// A key with no field is an error, and so is a null in a list.
func (s Spec) Decode(v any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(s.Text))
	decoder.KnownFields(true)
	if err := decoder.Decode(v); err != nil {
		return specError(err)
	}
	var next any
	if err := decoder.Decode(&next); next != nil || err != nil && !errors.Is(err, io.EOF) {
		return errors.New("the spec has more than one document")
	}
	var root yaml.Node
	if err := yaml.Unmarshal(s.Text, &root); err != nil {
		return specError(err)
	}
	return checkLists(&root, "")
}

// checkLists refuses a null in a list under a key, which the parser would drop.
func checkLists(node *yaml.Node, key string) error {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode {
			key = node.Content[i&^1].Value
		}
		if node.Kind == yaml.SequenceNode && child.ShortTag() == "!!null" {
			return fmt.Errorf("line %d: %q has a blank where a value should be", child.Line, key)
		}
		if err := checkLists(child, key); err != nil {
			return err
		}
	}
	return nil
}

// Path resolves a path that the spec names.
func (s Spec) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

var (
	unknownField = regexp.MustCompile(`field (.*) not found in type .*`)
	wrongType    = regexp.MustCompile(`(?s)cannot unmarshal !!(\w+).* into (\S+).*`)
)

// specError puts the parser's first complaint on one line, in the user's terms.
func specError(err error) error {
	mismatch, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return fmt.Errorf("the spec is not valid YAML or JSON: %s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	text := unknownField.ReplaceAllString(mismatch.Errors[0], `unknown key "$1"`)
	if match := wrongType.FindStringSubmatch(text); match != nil {
		text = strings.TrimSuffix(text, match[0]) + "expected " + describeType(match[2])
	}
	return errors.New(text)
}

func describeType(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	case strings.HasPrefix(goType, "float"):
		return "a number"
	case strings.HasPrefix(goType, "int"), strings.HasPrefix(goType, "uint"):
		return "a whole number"
	case goType == "string":
		return "text"
	case goType == "bool":
		return "true or false"
	}
	return "keys with values"
}
