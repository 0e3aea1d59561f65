package artifact_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/pkg/artifact"
)

func TestChecksumSpellings(t *testing.T) {
	for _, test := range []struct{ algorithm, sum string }{
		{"MD5", "900150983cd24fb0d6963f7d28e17f72"},
		{"sha1", "a9993e364706816aba3e25717850c26c9cd0d89d"},
		{"SHA-224", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7"},
		{"SHA_256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
		{"sha256sum", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
		{"SHA2-384", "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7"},
		{"Sha 512", "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f"},
		{"SHA3-256", "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532"},
		{"", "a9993e364706816aba3e25717850c26c9cd0d89d"},
		{"", "sha256:BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD"},
		{"SHA-256", "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="},
	} {
		checksum, err := artifact.ParseChecksum(test.algorithm, test.sum)
		if err != nil {
			t.Fatalf("%v: %v", test, err)
		}
		if checksum.Write([]byte("abc")); checksum.Verify() != nil {
			t.Errorf("%v: %v", test, checksum.Verify())
		}
		if checksum.Write([]byte("d")); checksum.Verify() == nil {
			t.Errorf("%v: other content passes", test)
		}
	}
}
