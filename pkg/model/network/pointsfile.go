package network

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/cloud"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A pointsEntry is the size of what version 2 adds to a head for points.
type pointsEntry struct {
	Groups  int `json:"groups"`
	Mirrors int `json:"mirrors"`
	Octaves int `json:"octaves"`
}

// store adds the head's tensors to f. It returns nil if version 1 holds them all.
func (h *pointsHead) store(f *model.File) *pointsEntry {
	dim := len(h.variance)
	model.SetTensor(f, "variance", h.variance, dim)
	if h.covariance != nil {
		model.SetTensor(f, "covariance", h.covariance, dim, dim)
	}
	if h.plain() {
		return nil
	}
	e := &pointsEntry{len(h.groups), len(h.rotation.mirrors), int(h.waves)}
	var shares, details, means, variances []float64
	for _, g := range h.groups {
		shares, details = append(shares, g.share), append(details, g.detail)
		means, variances = append(means, g.mean...), append(variances, g.variance...)
	}
	model.SetTensor(f, "groups.share", shares, e.Groups)
	model.SetTensor(f, "groups.detail", details, e.Groups)
	model.SetTensor(f, "groups.mean", means, e.Groups, dim)
	model.SetTensor(f, "groups.variance", variances, e.Groups, dim)
	if e.Mirrors > 0 {
		model.SetTensor(f, "mirrors", slices.Concat(h.rotation.mirrors...), e.Mirrors, dim)
	}
	return e
}

// large is above any moment of rows of unit scale.
const large = 1e30

// tensorWithin returns a copy of a tensor whose values are from least up to large.
func tensorWithin(f *model.File, name string, least float64, shape ...int) ([]float64, error) {
	values, _, err := model.Tensor[float64](f, name, shape...)
	if slices.ContainsFunc(values, func(v float64) bool { return !(least <= v && v < large) }) {
		return nil, fmt.Errorf("tensor %q holds a number that is out of range or not finite", name)
	}
	return slices.Clone(values), err
}

func loadPointsHead(f *model.File, dim int, e *pointsEntry) (*pointsHead, error) {
	variance, err := tensorWithin(f, "variance", 0, dim)
	if err != nil {
		return nil, err
	}
	h := plainHead(variance)
	// A file may leave the covariance out: it only improves the starting law.
	if _, _, absent := model.Tensor[float64](f, "covariance", dim, dim); absent == nil {
		h.covariance, err = tensorWithin(f, "covariance", -large, dim, dim)
	}
	if err != nil || e == nil {
		return h, err
	}
	if e.Groups < 1 || e.Groups > cloud.MaxGroups || e.Mirrors < 0 || e.Mirrors > maxMirrors || e.Octaves < 0 || e.Octaves > maxOctaves {
		return nil, fmt.Errorf("a network cannot have %d groups, %d mirrors and %d octaves", e.Groups, e.Mirrors, e.Octaves)
	}
	h.waves = waves(e.Octaves)
	var groupsErr, rotationErr error
	h.groups, groupsErr = loadGroups(f, e.Groups, dim)
	h.rotation, rotationErr = loadRotation(f, e.Mirrors, dim)
	return h, cmp.Or(groupsErr, rotationErr)
}

func loadGroups(f *model.File, n, dim int) (groups []group, err error) {
	shares, sharesErr := tensorWithin(f, "groups.share", 1/large, n)
	details, detailsErr := tensorWithin(f, "groups.detail", 0, n)
	means, meansErr := tensorWithin(f, "groups.mean", -large, n, dim)
	variances, variancesErr := tensorWithin(f, "groups.variance", 0, n, dim)
	if err := cmp.Or(sharesErr, detailsErr, meansErr, variancesErr); err != nil {
		return nil, err
	}
	if n == 1 && (portable.Dot(means, means) != 0 || details[0] != 1) {
		return nil, errors.New("the network's only group is not centred, or has no waves")
	}
	for k, share := range shares {
		groups = append(groups, group{share, details[k], means[k*dim:][:dim], variances[k*dim:][:dim]})
	}
	return groups, nil
}

func loadRotation(f *model.File, n, dim int) (rotation, error) {
	if n == 0 {
		return rotation{}, nil
	}
	values, err := tensorWithin(f, "mirrors", -large, n, dim)
	if err != nil {
		return rotation{}, err
	}
	mirrors := slices.Collect(slices.Chunk(values, dim))
	if slices.ContainsFunc(mirrors, func(w []float64) bool { return math.Abs(portable.Dot(w, w)-1) > 1e-9 }) {
		return rotation{}, errors.New("the network's mirrors are not unit vectors")
	}
	return newRotation(mirrors), nil
}
