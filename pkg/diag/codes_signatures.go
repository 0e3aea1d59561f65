package diag

// Codes about a package's digests and signatures.
const (
	// InvalidManifest is a manifest that is missing, or that does not follow its syntax.
	InvalidManifest Code = "invalid-manifest"
	// DigestMismatch is a file that is missing, or is not what its listed digest says.
	DigestMismatch Code = "digest-mismatch"
	// UncheckedDigest is the digest of a file outside the package.
	UncheckedDigest Code = "unchecked-digest"
	// BadSignature is a signature that does not match, or that no trust root vouches for.
	BadSignature Code = "bad-signature"
	// Unsigned is a package or a file that must be signed, and is not.
	Unsigned Code = "unsigned"
)
