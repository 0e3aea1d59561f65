package change

// The roles of duties that have rules of their own.
const (
	roleCreate        = "create"
	roleRead          = "read"
	roleModify        = "modify"
	roleConfigure     = "configure"
	roleStart         = "start"
	roleTargetChanged = "target_changed"
	// rolePlace puts a node's deployment artifacts on its host.
	rolePlace = "place"
)

// phase is a role's place in the lifecycle of the node that it runs from.
type phase int

const (
	phaseCreate phase = iota
	phasePreConfigure
	phaseConfigure
	phasePostConfigure
	phaseStart
	phaseLink
	phaseNotify
	phaseUnlink
)

func phaseOf(role string) phase {
	switch role {
	case "pre_configure_source", "pre_configure_target":
		return phasePreConfigure
	case roleModify, roleConfigure:
		return phaseConfigure
	case "post_configure_source", "post_configure_target":
		return phasePostConfigure
	case roleStart:
		return phaseStart
	case "add_target", "add_source":
		return phaseLink
	case roleTargetChanged:
		return phaseNotify
	case "remove_target", "remove_source":
		return phaseUnlink
	default:
		return phaseCreate
	}
}

// builds reports whether a deploy runs the operations of a role.
func builds(role string) bool { return role != roleModify && phaseOf(role) <= phaseLink }
