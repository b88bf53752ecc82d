package ebb

import (
	"errors"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
)

// Errors that the verbs wrap. A missing file is [io/fs.ErrNotExist], and package
// table names the errors of a file's content.
var (
	// ErrOptions says that a call is wrong, whatever its files hold.
	ErrOptions = errors.New("wrong options")
	// ErrOverwrite says that an output is one of the inputs. It is also an ErrOptions.
	ErrOverwrite = errors.New("an input would be lost")
	// ErrNotPoints says that the verb needs a model of points, and has one of a table.
	ErrNotPoints = client.ErrNotPoints
	// ErrDatabase says that the verb needs one table, and has related ones. It is also an ErrOptions.
	ErrDatabase = errors.New("the model is of a database")
	// ErrNotServed says that a spec names a model which the engine does not serve.
	ErrNotServed = external.ErrNotServed
	// ErrNoTarget says that Bound does not know the law behind the model. It is also an ErrOptions.
	ErrNoTarget = bound.ErrNoTarget
	// ErrTooFewSubjects says that a table is about fewer subjects than must share what a model keeps.
	ErrTooFewSubjects = privacy.ErrTooFewSubjects
	// ErrFailed says that a job failed on a worker.
	ErrFailed = client.ErrFailed
	// ErrCancelled says that another client cancelled the job.
	ErrCancelled = client.ErrCancelled
	// ErrLimit says that a comparison is above one of its [Limits].
	ErrLimit = errors.New("check failed")
	// ErrEnough is for an [Output] to return when it wants no more rows. The verb
	// then stops its job, finishes its trace, and returns that error.
	ErrEnough = errors.New("the reader has had enough")
)

// wrongOptions returns an [ErrOptions] with a text of its own.
func wrongOptions(format string, a ...any) error {
	return advice.Mark(ErrOptions, advice.Errorf(format, a...))
}
