package stages

// RetireAfter sets the number of scans for which n waits for workers of other numerics.
func (n *Noiser) RetireAfter(scans int) { n.retireAfter = scans }
