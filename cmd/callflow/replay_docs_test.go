package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestThePagesOnRecordsAndDiagramsQuoteTestedFiles(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for page, tested := range map[string]string{
		"records.md": read("testdata/script/replay.txtar") + read("testdata/script/replay_retell.txtar") +
			read("../../internal/verify/record/testdata/v1.record.jsonl"),
		"graph.md": read("testdata/script/graph.txtar"),
	} {
		blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(read("../../docs/"+page), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no examples", page)
		}
		for _, block := range blocks {
			quotes := []string{block[2]}
			if block[1] == "sh" {
				quotes = strings.SplitAfter(block[2], "\n")
			}
			for _, quote := range quotes {
				if !strings.Contains(tested, quote) {
					t.Errorf("%s has an example that no test runs:\n%s", page, quote)
				}
			}
		}
	}
}
