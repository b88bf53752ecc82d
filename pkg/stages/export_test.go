package stages

// RetireAfter sets the number of scans for which n waits for workers of other numerics.
func (n *Noiser) RetireAfter(scans int) { n.retireAfter = scans }

// KeepDelivered sets the number of delivered jobs that n leaves for their full time.
func (n *Noiser) KeepDelivered(jobs int) { n.keptDelivered = jobs }
