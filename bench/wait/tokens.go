package main

import (
	"fmt"
	"strings"

	"github.com/callflow/callflow/nodes"
)

const (
	bytesPerToken = 4
	// leastCached is the shortest prefix that OpenAI and Anthropic cache.
	leastCached = 1024
)

// A tokenCount has all input tokens, and those outside a prefix that an earlier request had,
// for a server that puts functions before the system message and for one that puts them after it.
type tokenCount struct{ requests, all, toolsFirst, systemFirst int }

// A cache holds the requests of one flow, in both orders.
type cache struct{ toolsFirst, systemFirst []string }

func (t *tokenCount) add(request *nodes.ModelRequest, seen *cache) {
	var tools, chat strings.Builder
	for _, function := range request.Functions {
		fmt.Fprintf(&tools, `{"type":"function","function":{"name":%q,"description":%q,"parameters":%s}}`, function.Name, function.Description, function.Parameters)
	}
	for _, message := range request.Messages[1:] {
		fmt.Fprintln(&chat, message.Role, message.Content, message.Calls)
	}
	system := request.Messages[0].Content
	t.requests++
	t.all += (tools.Len() + len(system) + chat.Len()) / bytesPerToken
	t.toolsFirst += uncached(tools.String()+system+chat.String(), &seen.toolsFirst)
	t.systemFirst += uncached(system+tools.String()+chat.String(), &seen.systemFirst)
}

func uncached(text string, earlier *[]string) int {
	longest := 0
	for _, other := range *earlier {
		shared := 0
		for shared < min(len(text), len(other)) && text[shared] == other[shared] {
			shared++
		}
		longest = max(longest, shared)
	}
	*earlier = append(*earlier, text)
	if longest < leastCached*bytesPerToken {
		longest = 0
	}
	return (len(text) - longest) / bytesPerToken
}
