package engine

// ErrandDepth returns how many errands in a row have led to the latest run.
func (d *Deployment) ErrandDepth() uint32 { return d.agenda.depth }
