package model

// History says how a model was trained.
type History struct {
	Rows    int `json:"rows"`     // in the data
	HeldOut int `json:"held_out"` // of those, watched and not trained on
	Updates int `json:"updates"`  // behind the weights that were kept; the most, if there are several networks
	Planned int `json:"planned"`  // more than Updates if the held-out rows stopped training
	// MinSubjects is the threshold of protection of a model of points. It is 0 in one from before there was any.
	MinSubjects int `json:"min_subjects,omitempty"`
}

// A Trained model was learnt from rows.
type Trained interface {
	Stored
	History() History
	// Size returns the width and number of the hidden layers, and the number of weights.
	Size() (width, depth, weights int)
}
