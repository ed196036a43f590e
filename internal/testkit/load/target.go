package load

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

// encryptionKey is fixed so that runs can share a database, which holds only made-up calls.
const encryptionKey = "the key of the calls of a load test"

// Each reply carries the caller's name and words through the MCP server, so a
// lost or crossed one cannot pass.
const flow = `
mcps: [{id: echo, url: "{{mcp_url}}"}]
nodes:
  - {id: greet, say: "Hello {{name}}.", always: note}
  - id: note
    type: mcp
    mcp_id: echo
    mcp_tool_name: echo
    arguments: {text: "{{name}}: {{last_user_message}}"}
    response_variables: {echo: $}
    next: answer
    on_error: failed
  - {id: answer, say: "Noted for {{echo}}.", always: note}
  - {id: failed, type: end, say: "{{tool_error}}"}
`

// A target is a callflow process, and the MCP server that its flow calls.
type target struct {
	url, key, dir string
	process       *exec.Cmd
	tools         *httptest.Server
	toolCalls     atomic.Int64
	// logRead is closed at the end of the process's log.
	logRead chan struct{}
}

func startTarget(ctx context.Context, command string, plan Plan) (*target, error) {
	dir, err := os.MkdirTemp("", "callflow-load")
	if err != nil {
		return nil, err
	}
	t := &target{key: rand.Text(), dir: dir, logRead: make(chan struct{})}
	echo := mcpserver.NewMCPServer("echo", "1")
	echo.AddTool(mcp.NewTool("echo", mcp.WithString("text")), func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		t.toolCalls.Add(1)
		return mcp.NewToolResultText(request.GetString("text", "")), nil
	})
	t.tools = httptest.NewServer(mcpserver.NewStreamableHTTPServer(echo))
	if err := t.start(ctx, command, plan); err != nil {
		return nil, errors.Join(err, t.stop(nil))
	}
	return t, nil
}

func (t *target) start(ctx context.Context, command string, plan Plan) error {
	if err := os.WriteFile(filepath.Join(t.dir, "load.yaml"), []byte(flow), 0o600); err != nil {
		return err
	}
	process := exec.CommandContext(ctx, command, "serve", "--flows", t.dir, "--db", cmp.Or(plan.DB, filepath.Join(t.dir, "load.db")),
		"--listen", "127.0.0.1:0", "--log-format", "json", "--drain", "20s",
		"--var", "mcp_url="+t.tools.URL, "--allow-host", t.tools.Listener.Addr().String())
	if plan.InMemory {
		process.Args = append(process.Args, "--keep-calls", "0")
	}
	process.Env = append(os.Environ(), "CALLFLOW_API_KEY="+t.key, "CALLFLOW_ENCRYPTION_KEY="+encryptionKey)
	log, err := process.StderrPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return err
	}
	t.process = process
	var last string
	for lines := bufio.NewScanner(log); t.url == "" && lines.Scan(); last = lines.Text() {
		var entry struct{ Msg, URL string }
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "listening" {
			t.url = entry.URL
		}
	}
	go func() {
		defer close(t.logRead)
		_, _ = io.Copy(io.Discard, log)
	}()
	if t.url == "" {
		return fmt.Errorf("the server did not start: %s", last)
	}
	return nil
}

func (t *target) stop(calls []*call) (err error) {
	for _, c := range calls {
		if c != nil && c.conn != nil {
			_ = c.conn.CloseNow()
		}
	}
	if t.process != nil {
		if t.process.Process.Signal(os.Interrupt) != nil {
			_ = t.process.Process.Kill()
		}
		<-t.logRead
		err = t.process.Wait()
	}
	t.tools.Close()
	return errors.Join(err, os.RemoveAll(t.dir))
}

// metric returns the first sample of a metric.
func (t *target) metric(ctx context.Context, name string) (float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("X-API-Key", t.key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if fields := strings.Fields(lines.Text()); len(fields) == 2 && strings.HasPrefix(fields[0], name) {
			return strconv.ParseFloat(fields[1], 64)
		}
	}
	return 0, fmt.Errorf("the server has no metric %s", name)
}
