// Package ebb draws samples by running a diffusion backwards. It holds the verbs
// of the ebb command: Open, Train, Save, Sample, Impute, Noise, Denoise, Likelihood,
// Compare and Bound.
//
// This learns a table and writes new rows like its own, with the checks of errors left out:
//
//	var engine ebb.Engine
//	defer engine.Close()
//	m, err := engine.Train(ctx, ebb.From("orders.csv"), ebb.TrainOptions{})
//	_, err = engine.Sample(ctx, m, ebb.To("rows.parquet"), ebb.SampleOptions{Rows: 100_000})
//
// An [Engine] works in this process, or on a cluster if it is given one. Rows come
// from an [Input] and go to an [Output]. A [Model] serves any number of calls.
//
// The zero value of every option is its default. That holds for seeds too: the
// same call gives the same bytes, on any machine or cluster, until its Seed changes.
//
// A verb refuses what it can before any long work, and a file that it writes
// appears whole or not at all. [errors.Is] tells its errors apart: see [ErrOptions].
package ebb
