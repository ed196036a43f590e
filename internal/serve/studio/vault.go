package studio

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/variables"
)

// A vault numbers an agent's secrets, which the page sees as ***(N). The number lets an edit keep or move
// a secret that the page never had. It holds while the server runs, whatever becomes of the file,
// so that an old draft or an undo cannot put one secret in the place of another.
type vault struct {
	mu      sync.Mutex
	secrets []secret
	numbers map[secret]int
}

// A secret is spelt as it stood, and was a number or text.
type secret struct {
	spelling string
	isNumber bool
}

var mark = regexp.MustCompile(`\*\*\*\((\d+)\)`)

func (v *vault) markFor(hidden secret) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.numbers == nil {
		v.numbers = map[secret]int{}
	}
	if v.numbers[hidden] == 0 {
		v.secrets = append(v.secrets, hidden)
		v.numbers[hidden] = len(v.secrets)
	}
	return fmt.Sprintf("%s(%d)", variables.Mask, v.numbers[hidden])
}

func (v *vault) markText(spelling string) string { return v.markFor(secret{spelling: spelling}) }

func (v *vault) behind(marked string) (secret, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	number, _ := strconv.Atoi(mark.FindStringSubmatch(marked)[1]) // one that overflows is past the end
	if number < 1 || number > len(v.secrets) {
		return secret{}, refused("%.30s stands for no secret of this file; type the value again", marked)
	}
	return v.secrets[number-1], nil
}

func (v *vault) spellings() (all []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, hidden := range v.secrets {
		all = append(all, hidden.spelling)
	}
	return all
}

// restoreText puts the secrets back into text from the page.
func (v *vault) restoreText(text string) (restored string, err error) {
	restored = mark.ReplaceAllStringFunc(text, func(marked string) string {
		hidden, unknown := v.behind(marked)
		if unknown != nil {
			err = unknown
		}
		return hidden.spelling
	})
	return restored, err
}

// restore puts the secrets back into a value from the page.
func (v *vault) restore(value *document.Node) (restored *document.Node, err error) {
	restored = value.Transform(func(scalar *document.Node) *document.Node {
		first := mark.FindString(scalar.Text)
		if first == "" {
			return scalar
		}
		text, unknown := v.restoreText(scalar.Text)
		if unknown != nil {
			err = unknown
		}
		if hidden, _ := v.behind(first); hidden.isNumber && first == scalar.Text {
			return document.Scalar(text)
		}
		return document.Text(text)
	})
	return restored, err
}

// A vaultSet has a vault for each agent, so that no edit takes a secret from another's file.
type vaultSet struct {
	// numbering tells these vaults' numbers from those of the server's last run.
	numbering string
	byAgent   sync.Map
}

func (s *vaultSet) of(agentID string) *vault {
	kept, _ := s.byAgent.LoadOrStore(agentID, &vault{})
	return kept.(*vault)
}
