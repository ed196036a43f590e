package studio

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/api"
)

// longestSource leaves room in a request for the escapes of JSON.
const longestSource = api.MaxBody * 3 / 4

var lineBreak = regexp.MustCompile(`\r\n?|\n`)

// showSource sends the agent's own file as text, masked, and with \n between its lines.
func (s *studio) showSource(_ http.ResponseWriter, r *http.Request) (any, error) {
	now, err := s.snapshotOf(r)
	if err != nil {
		return nil, err
	}
	text, err := s.maskedSource(now)
	if err != nil {
		return nil, err
	}
	return map[string]string{"version": now.version, "numbering": s.vaults.numbering, "text": lineBreak.ReplaceAllString(text, "\n")}, nil
}

func (s *studio) maskedSource(now *snapshot) (string, error) {
	data := now.files[now.main]
	if len(data) > longestSource {
		return "", refused("the file is larger than the %d KiB that the source view takes; open it in your editor", longestSource>>10)
	}
	decoded, err := document.Decode(data)
	if err != nil {
		return "", refused("the file cannot be decoded: %v", err)
	}
	text := strings.ToValidUTF8(string(decoded), "\uFFFD")
	return s.vaults.of(now.agent.ID).markSpans(text, s.secretSpans(now, text)), nil
}

// retyped returns the main file with the text from the page, in the encoding and the line ends that it had.
func (s *studio) retyped(now *snapshot, text string) ([]byte, error) {
	old, err := s.maskedSource(now)
	if err != nil {
		return nil, err
	}
	if newline := lineBreak.FindString(old); newline != "" {
		text = lineBreak.ReplaceAllString(text, newline)
	}
	if text == old {
		return now.files[now.main], nil
	}
	restored, err := s.vaults.of(now.agent.ID).restoreText(text)
	if err != nil {
		return nil, err
	}
	return rewrite.EncodingOf(now.files[now.main]).NewEncoder().Bytes([]byte(restored))
}

var lineContent = regexp.MustCompile(`\S(?:[^\r\n]*\S)?`)

// markSpans puts a mark for each line of each span, so that findings keep their line numbers.
func (v *vault) markSpans(text string, spans []span) string {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var marked strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		whole := spans[i]
		for i++; i < len(spans) && spans[i].start < whole.end; i++ {
			whole.end = max(whole.end, spans[i].end)
		}
		marked.WriteString(text[done:whole.start] + lineContent.ReplaceAllStringFunc(text[whole.start:whole.end], v.markText))
		done = whole.end
	}
	return marked.String() + text[done:]
}
