package provider

// Kind is a make of cloud.
type Kind struct {
	// Name is as in `tutti provider add NAME --type cloudstack`.
	Name     string
	Settings []Setting
	// Open makes no call. It is given settings that package account has checked.
	Open func(Settings) (Provider, error)
}

// Setting describes one of a kind's settings.
type Setting struct {
	Name, Help       string
	Required, Secret bool
	// Locates says where objects are, so it cannot change while a deployment uses the account.
	Locates bool
}

// Settings are an account's endpoint, credentials and choices, by the names that its kind lists.
type Settings map[string]string
