package retell

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
)

// ErrNotLog is what [Read] returns for a file of another kind.
var ErrNotLog = errors.New("not a log from Retell")

// ErrEmptyList is what [Read] returns for a list with nothing in it, as from a filter that matched no call.
var ErrEmptyList = errors.New("the list holds no calls")

// maxWrappers is how many lists and envelopes may be round a call.
const maxWrappers = 4

var (
	// A call has one of these keys. Flows and tool results may have call_id alone.
	callKeys = []string{
		"transcript_with_tool_calls", "scrubbed_transcript_with_tool_calls", "message_with_tool_calls", "call_status", "chat_status",
	}
	// The keys of webhooks, of lists, and of tools that store a request.
	wrapperKeys = []string{"call", "chat", "items", "calls", "data", "body"}
	finalEvents = []string{"", "call_ended", "call_analyzed", "chat_ended", "chat_analyzed"}
	// startOfLog finds what is left of a log in a file that is not JSON.
	startOfLog = regexp.MustCompile(`["'](call|chat)_id["']\s*:\s*["']|["'](call_status|transcript_with_tool_calls)["']\s*:`)
)

// A File is the logs in one file.
type File struct {
	Logs []*Log
	// List says that the file has room for several, however many it holds.
	List bool

	emptyList bool
}

// Read reads the reply of get-call or get-chat, the body of a webhook, a list of
// these, or one after another. Along with an error it returns the logs before the fault.
func Read(data []byte) (File, error) {
	var file File
	data, err := document.Decode(data)
	if err != nil {
		return file, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for count := 1; ; count++ {
		var value json.RawMessage
		switch err := decoder.Decode(&value); {
		case err == nil:
			file.List = file.List || count > 1
			file.add(value, "", 0)
		case len(file.Logs) == 0 && file.emptyList && errors.Is(err, io.EOF):
			return file, ErrEmptyList
		case len(file.Logs) == 0 && (errors.Is(err, io.EOF) || !startOfLog.Match(data)):
			return file, ErrNotLog
		case errors.Is(err, io.EOF):
			return file, nil
		default:
			return file, damaged(data, decoder.InputOffset(), err)
		}
	}
}

// damaged says what is wrong with the value that follows offset.
func damaged(data []byte, offset int64, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the log is cut off: the file ends in the middle of its JSON")
	}
	// A decoder's own offsets leave out the space between values.
	if fault, located := errors.AsType[*json.SyntaxError](json.Unmarshal(data[offset:], new(json.RawMessage))); located {
		offset += fault.Offset - 1
	}
	return fmt.Errorf("line %d of the log is not JSON: %w", bytes.Count(data[:offset], []byte("\n"))+1, err)
}

// add takes the calls in a value, which came with this event of a webhook.
func (f *File) add(value json.RawMessage, event string, depth int) {
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case depth > maxWrappers:
	case value[0] == '[' && json.Unmarshal(value, &items) == nil:
		f.List = true
		f.emptyList = f.emptyList || len(items) == 0
		for _, item := range items {
			f.add(item, event, depth+1)
		}
	case value[0] != '{' || json.Unmarshal(value, &fields) != nil:
	case isCall(fields):
		f.Logs = append(f.Logs, readCall(value, event))
	default:
		_ = json.Unmarshal(fields["event"], &event) // only a webhook has one
		for _, key := range wrapperKeys {
			if inner := fields[key]; inner != nil {
				f.add(inner, event, depth+1)
			}
		}
	}
}

func isCall(fields map[string]json.RawMessage) bool {
	has := func(key string) bool { return fields[key] != nil }
	return slices.ContainsFunc(callKeys, has) || has("call_id") && slices.ContainsFunc([]string{"agent_id", "transcript", "transcript_object"}, has)
}

func readCall(value json.RawMessage, event string) *Log {
	log := &Log{Interim: !slices.Contains(finalEvents, event)}
	log.Err = json.Unmarshal(value, &log.call)
	log.ID = string(cmp.Or(log.call.CallID, log.call.ChatID))
	if fault, mistyped := errors.AsType[*json.UnmarshalTypeError](log.Err); mistyped {
		log.Err = fmt.Errorf("%s holds a JSON %s, which Retell does not write there", fault.Field, fault.Value)
	}
	return log
}
