package keeper

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMaskingDoesNotDependOnWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[abc]{1,5}`), 0, 3).Draw(t, "secrets")
		writes := rapid.SliceOf(rapid.StringMatching(`[abc]{0,6}`)).Draw(t, "writes")

		var got bytes.Buffer
		m := &masker{out: &got}
		for _, secret := range secrets {
			m.secrets = append(m.secrets, []byte(secret))
		}
		for _, data := range writes {
			_, _ = m.Write([]byte(data))
		}
		m.flush()

		text, want, hiddenUntil := strings.Join(writes, ""), "", 0
		for i := range len(text) {
			for _, secret := range secrets {
				if strings.HasPrefix(text[i:], secret) {
					hiddenUntil = max(hiddenUntil, i+len(secret))
				}
			}
			if i >= hiddenUntil {
				want += text[i : i+1]
			} else if !strings.HasSuffix(want, mask) {
				want += mask
			}
		}
		if got.String() != want {
			t.Fatalf("got %q, want %q", got.String(), want)
		}
	})
}

func TestTheTailOfALongLineStartsAtACharacter(t *testing.T) {
	got := string(lastLines([]byte("first\n" + strings.Repeat("é", tailSize) + "\n")))
	if want := strings.Repeat("é", tailSize/2-1) + "\n"; got != want {
		t.Errorf("got %d bytes starting %q, want %d", len(got), got[:2], len(want))
	}
}
