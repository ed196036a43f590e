package knowledge_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/callflow/callflow/internal/adapter/knowledge"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/nodes"
)

var (
	embeddingsURL   = flag.String("embeddings-url", "", "have TestRecall measure the model at this base URL too")
	embeddingsModel = flag.String("embeddings-model", "", "the name of that model")
)

func search(t *testing.T, library *knowledge.Library, folder, query string, count int) nodes.ToolResult {
	arguments, err := json.Marshal(map[string]string{"query": query})
	testkit.Must(t, err)
	settings := fmt.Sprintf(`{"knowledge_base_ids": [%q], "kb_config": {"top_k": %d}}`, filepath.Base(folder), count)
	return library.Search(t.Context(), filepath.Join(filepath.Dir(folder), "agent.yaml"), &nodes.ToolCall{Arguments: arguments, Settings: []byte(settings)})
}

// recall counts, by wording, the questions whose section is among the first passages. A model wrote and labelled them.
func recall(t *testing.T, library *knowledge.Library, count int) map[string]int {
	table, err := os.ReadFile("testdata/questions.tsv")
	testkit.Must(t, err)
	found := map[string]int{}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		if strings.Contains(search(t, library, "testdata/provider", cells[2], count).Text, "› "+cells[0]+"]") {
			found[cells[1]]++
		}
	}
	return found
}

func TestRecall(t *testing.T) {
	var byWords knowledge.Library
	defer byWords.Close()
	testkit.Equal(t, recall(t, &byWords, 3), map[string]int{"direct": 30, "indirect": 11})
	t.Log("by words, of 30 each, first and in the first three:", recall(t, &byWords, 1), recall(t, &byWords, 3))
	if *embeddingsURL != "" {
		byMeaning := knowledge.Library{Embedder: &knowledge.Embedder{BaseURL: *embeddingsURL, Model: *embeddingsModel}, Log: slog.Default()}
		defer byMeaning.Close()
		t.Log("by meaning:", recall(t, &byMeaning, 1), recall(t, &byMeaning, 3))
	}
}

func TestFilesAreFoundHoweverTheyWereSaved(t *testing.T) {
	const text = "# Café\n\nWe open at nine.\n\n```\n# no heading\n```\n"
	utf16 := "\xff\xfe"
	for _, r := range text {
		utf16 += string([]byte{byte(r), byte(r >> 8)})
	}
	for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), utf16} {
		var library knowledge.Library
		folder := testkit.NewFolder(t)
		folder.Write("Hours.MD", saved)
		folder.Write("._Hours.MD", "\x00\x05 cafe")
		got := search(t, &library, folder.Path, `cafe" OR NEAR(* -opening`, 3)
		testkit.Equal(t, got, nodes.ToolResult{Text: "[Hours.MD: Café]\nWe open at nine.\n\n```\n# no heading\n```"})
		library.Close()
	}
}

func TestLongTextWithoutSpacesIsCutAndFound(t *testing.T) {
	var library knowledge.Library
	defer library.Close()
	folder := testkit.NewFolder(t)
	folder.Write("a.txt", strings.Repeat("配送は三日かかります", 300)+"駐車場は裏にあります")
	got := search(t, &library, folder.Path, "駐車場はどこ", 1).Text
	if !strings.HasSuffix(got, "駐車場は裏にあります") || len(got) > 1100 || !utf8.ValidString(got) {
		t.Errorf("got %q", got)
	}
}

func TestAChangedFolderIsReadAgainAndABadOneNamesItsFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var library knowledge.Library
		defer library.Close()
		folder := testkit.NewFolder(t)
		for _, step := range [][3]string{
			{"a.pdf", "%PDF", "has no .md or .txt file"}, {"a.txt", "\n", "are empty"},
			{"a.txt", "We open at nine.", "at nine"}, {"a.txt", "We open at eleven.", "at eleven"},
			{"b.txt", "We open \xe0 la carte.", "b.txt: the file is not UTF-8"},
		} {
			folder.Write(step[0], step[1])
			time.Sleep(time.Minute)
			got := search(t, &library, folder.Path, "open", 1)
			testkit.Contains(t, got.Text+got.Failure, step[2])
		}
		testkit.Contains(t, search(t, &library, folder.Path+"-gone", "open", 1).Failure, "there is no folder")
	})
}

func TestEmbeddingsRankAndWordsStandInForThem(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var data []map[string]any
		for i, text := range slices.Backward(request.Input) {
			vehicle := strings.Count(text, "car") + strings.Count(text, "Parking")
			data = append(data, map[string]any{"index": i, "embedding": []int{9 * vehicle, 1}})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	defer server.Close()
	library := knowledge.Library{Embedder: &knowledge.Embedder{BaseURL: server.URL}}
	defer library.Close()
	folder := testkit.NewFolder(t)
	folder.Write("a.md", "# Coats\nLeave them at the door.\n# Parking\nBehind.")
	testkit.Equal(t, search(t, &library, folder.Path, "Where do I leave the car?", 1).Text, "[a.md: Parking]\nBehind.")
	server.Close()
	testkit.Equal(t, search(t, &library, folder.Path, "Where do I leave the car?", 1).Text, "[a.md: Coats]\nLeave them at the door.")
}
