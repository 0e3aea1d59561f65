package keeper

import (
	"bytes"
	"io"
	"strings"
)

// mask stands for a secret in output.
const mask = "(sensitive)"

// Mask hides secrets in a text, as they would be in a program's output.
func Mask(text string, secrets [][]byte) string {
	var masked strings.Builder
	m := &masker{secrets: secrets, out: &masked}
	_, _ = io.WriteString(m, text)
	m.flush()
	return masked.String()
}

// masker replaces secrets in a stream, wherever its writes happen to end.
// Secrets that overlap or touch become one mask. It holds back only bytes that
// could still turn out to begin a secret.
type masker struct {
	secrets [][]byte
	out     io.Writer // never fails

	held    []byte
	hidden  []bool // for each held byte: it is part of a secret
	masking bool   // the last thing written was mask
	scratch []byte
}

func (m *masker) Write(data []byte) (int, error) {
	if len(m.secrets) == 0 {
		return m.out.Write(data)
	}
	m.held = append(m.held, data...)
	m.hidden = append(m.hidden, make([]bool, len(data))...)
	settled := len(m.held)
	for _, secret := range m.secrets {
		if len(secret) > 0 {
			m.hide(secret)
			settled = min(settled, unfinished(m.held, secret))
		}
	}
	m.emit(settled)
	return len(data), nil
}

func (m *masker) flush() { m.emit(len(m.held)) }

func (m *masker) hide(secret []byte) {
	for from, marked := 0, 0; ; from++ {
		i := bytes.Index(m.held[from:], secret)
		if i < 0 {
			return
		}
		from += i
		for marked = max(marked, from); marked < from+len(secret); marked++ {
			m.hidden[marked] = true
		}
	}
}

// unfinished returns where the longest end of data starts that is the beginning
// of secret, or len(data).
func unfinished(data, secret []byte) int {
	i := max(0, len(data)-len(secret)+1)
	for !bytes.HasPrefix(secret, data[i:]) {
		i++
	}
	return i
}

func (m *masker) emit(n int) {
	text := m.scratch[:0]
	for i, hidden := range m.hidden[:n] {
		if !hidden {
			text = append(text, m.held[i])
		} else if !m.masking {
			text = append(text, mask...)
		}
		m.masking = hidden
	}
	_, _ = m.out.Write(text)
	m.scratch = text
	m.held = append(m.held[:0], m.held[n:]...)
	m.hidden = append(m.hidden[:0], m.hidden[n:]...)
}
