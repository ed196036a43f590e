package studio

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/starter"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/api"
)

func (s *studio) creationRoutes() routes {
	return routes{
		"GET /studio/api/examples": func(http.ResponseWriter, *http.Request) (any, error) { return starter.Examples() },
		"POST /studio/api/agents":  s.createAgent,
		"POST /studio/api/uploads": s.uploadAgent,
	}
}

const uploadTimeout = 2 * time.Minute

var (
	agentName = regexp.MustCompile(`^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,59}$`)
	// reservedNames are parts of the studio's addresses, and a folder that the catalog passes over.
	reservedNames = []string{"api", "assets", "node_modules"}
)

// createAgent starts a blank flow, or copies an example and its tests into a folder of their own.
func (s *studio) createAgent(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		Name    string `json:"name"`
		Example string `json:"example"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	if err := checkAgentName(request.Name); err != nil {
		return nil, err
	}
	file := request.Name + ".yaml"
	if request.Example == "" {
		return s.addAgent(request.Name, func(root *os.Root) error { return writeNew(root, file, []byte(starter.Blank)) })
	}
	examples, err := starter.Examples()
	if err != nil {
		return nil, err
	}
	chosen := slices.IndexFunc(examples, func(example starter.Example) bool { return example.Name == request.Example })
	if chosen < 0 {
		return nil, notFound("there is no example %.100q", request.Example)
	}
	files, err := examples[chosen].CopyAs(file)
	if err != nil {
		return nil, err
	}
	return s.addAgent(request.Name, func(root *os.Root) error { return writeNewFolder(root, request.Name, files) })
}

// uploadAgent keeps the body byte for byte. The query has the agent's name, and the name that the file had.
func (s *studio) uploadAgent(w http.ResponseWriter, r *http.Request) (any, error) {
	name := r.URL.Query().Get("name")
	if err := checkAgentName(name); err != nil {
		return nil, err
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTimeout)) // not every writer has one
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, document.MaxBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, api.Errorf(http.StatusRequestEntityTooLarge, "body_too_large", "the file is larger than the limit of %d MiB", document.MaxBytes>>20)
	} else if err != nil {
		return nil, api.Invalid("the file did not arrive whole")
	}
	file := name + extensionFor(r.URL.Query().Get("file"), data)
	if err := checkIsFlow(file, data); err != nil {
		return nil, err
	}
	return s.addAgent(name, func(root *os.Root) error { return writeNew(root, file, data) })
}

func checkAgentName(name string) error {
	if !agentName.MatchString(name) {
		return api.Invalid("a name has up to 60 letters, digits, hyphens and underscores, and starts with a letter or a digit")
	}
	if slices.Contains(reservedNames, strings.ToLower(name)) {
		return api.Invalid("the name %q is reserved; choose another", name)
	}
	return nil
}

// extensionFor goes by the text too, since an export is often saved as .txt or with no extension.
func extensionFor(given string, data []byte) string {
	text, _ := document.Decode(data) // checkIsFlow reports the encoding
	if json.Valid(text) || strings.EqualFold(filepath.Ext(given), ".json") {
		return ".json"
	}
	return ".yaml"
}

// checkIsFlow lets a flow with errors pass, since it can be drawn and mended.
func checkIsFlow(file string, data []byte) error {
	reader := document.Reader{File: file}
	if reader.Parse(data) == nil || reader.Failed() {
		problems := reader.Problems()
		first := problems[slices.IndexFunc(problems, func(p document.Problem) bool { return p.Severity == document.Error })]
		return refused("the file cannot be read at line %d: %s", first.Line, first.Message)
	}
	_, err := load(file, map[string][]byte{file: data})
	problems, _ := errors.AsType[flow.Problems](err)
	for _, problem := range problems {
		if problem.Code == "not-a-flow" || problem.Code == "no-nodes" || problem.Code == "too-large" {
			return refused("%s", problem.Message)
		}
	}
	return nil
}

// addAgent has write put a new agent's files in the flows folder, and loads them.
func (s *studio) addAgent(id string, write func(*os.Root) error) (any, error) {
	if s.folder() != s.Agents.Root() {
		return nil, refused("this server runs one file; give --flows a folder to add flows to it")
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.Agents.Reload(); err != nil {
		return nil, err
	}
	for _, other := range s.Agents.List() {
		if strings.EqualFold(other.ID, id) { // many file systems ignore case
			return nil, nameTaken("there is already an agent %q", other.ID)
		}
	}
	root, err := os.OpenRoot(s.folder())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := write(root); errors.Is(err, fs.ErrExist) {
		return nil, nameTaken("the flows folder already has a file or folder named %q", id)
	} else if err != nil {
		return nil, err
	}
	s.Log.Info("agent created in the studio", "agent", id)
	return map[string]string{"id": id}, s.Agents.Reload()
}

func nameTaken(format, name string) error {
	return api.Errorf(http.StatusConflict, "name_taken", format+"; choose another name", name)
}

// writeNew overwrites nothing, and leaves nothing if it fails.
func writeNew(root *os.Root, name string, data []byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}

// writeNewFolder is writeNew for a folder of files.
func writeNewFolder(root *os.Root, folder string, files map[string][]byte) error {
	if err := root.Mkdir(folder, 0o777); err != nil {
		return err
	}
	for name, data := range files {
		if err := writeNew(root, filepath.Join(folder, name), data); err != nil {
			return errors.Join(err, root.RemoveAll(folder))
		}
	}
	return nil
}
