package ebb

import (
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Privacy says who the subjects of a table are, and what a model of it makes up or
// leaves out. Its method Lines gives that in plain words.
type Privacy = privacy.Report

// A protected model knows what it has kept of its table.
type protected interface{ Privacy() Privacy }

// notePrivacy says what a model that was just trained has kept.
func (e *Engine) notePrivacy(m model.Model) {
	if m, ok := m.(protected); ok {
		for _, line := range m.Privacy().Lines() {
			e.note("%s", line)
		}
	}
}

// protect returns the rows as a model may know them.
func (o TrainOptions) protect(rows *table.Frame) (*privacy.Table, error) {
	return privacy.Protect(rows, privacy.Options{MinSubjects: o.MinSubjects, Subjects: o.Subjects, Public: o.Public})
}

// keepPublic returns an input whose public columns are not read as identifiers.
func (o TrainOptions) keepPublic(in Input) Input {
	in.Read.Public = append(o.Public[:len(o.Public):len(o.Public)], in.Read.Public...)
	return in
}
