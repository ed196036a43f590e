package variables

import "strings"

// RedactStart is Redact for text that is still arriving. It returns the part
// that is safe to show now, masked, and the rest, which may be the start of a
// secret and belongs in front of the next piece.
func (v *Vars) RedactStart(text string) (safe, rest string) {
	whole, cut := v.Redact(text), len(text)
	for _, secrets := range [...][]string{v.masker.secrets, v.masker.quoted} {
		for _, secret := range secrets {
			for at := max(0, len(text)-len(secret)+1); at < cut; at++ {
				if strings.HasPrefix(secret, text[at:]) {
					cut = at
				}
			}
		}
	}
	if cut == len(text) {
		return whole, ""
	}
	safe, rest = v.Redact(text[:cut]), text[cut:]
	if safe+v.Redact(rest) != whole {
		return "", text // the cut would split a secret
	}
	return safe, rest
}
