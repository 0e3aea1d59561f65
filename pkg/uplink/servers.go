package uplink

// Servers returns the addresses to give another agent: those that the replicas
// advertise, or else those that this agent was given.
func (u *Uplink) Servers() []string {
	saved := u.current()
	if advertised := saved.GetAdvertised(); len(advertised) > 0 {
		return advertised
	}
	return saved.GetServers()
}
