package ebb

import (
	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Privacy says who the subjects of a table are, and what a model of it makes up or
// leaves out. Its method Lines gives that in plain words.
type Privacy = privacy.Report

// A protected model knows what it has kept of its table.
type protected interface{ Privacy() Privacy }

// notePrivacy says what the models of a table keep, once.
func (t *training) notePrivacy() {
	if l, ok := t.learner.(*tableLearner); ok && !t.told {
		for _, line := range l.private.Report.Lines() {
			t.engine.note("%s", line)
		}
	}
	t.told = true
}

// protect returns the rows as a model may know them.
func (o TrainOptions) protect(rows *table.Frame) (*privacy.Table, error) {
	for _, name := range o.OrderBy {
		if _, err := rows.Schema.Index(name); err != nil {
			return nil, advice.Errorf("%s: %w", advice.Field("OrderBy"), err)
		}
	}
	return privacy.Protect(rows, privacy.Options{MinSubjects: o.MinSubjects, Subjects: o.Subjects, Public: o.Public})
}

// keepPublic returns an input whose public columns are not read as identifiers.
func (o TrainOptions) keepPublic(in Input) Input {
	in.Read.Public = append(o.Public[:len(o.Public):len(o.Public)], in.Read.Public...)
	return in
}
