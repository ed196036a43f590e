// Package junit writes test results in the XML that CI services read.
package junit

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A Case is one test. Err is nil if it passed.
type Case struct {
	Path string
	Took time.Duration
	Err  error
}

type report struct {
	XMLName xml.Name `xml:"testsuites"`
	counts
	Suite suite `xml:"testsuite"`
}

type counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
}

type suite struct {
	Name string `xml:"name,attr"`
	counts
	Cases []testcase `xml:"testcase"`
}

type testcase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr"`
	Seconds string   `xml:"time,attr"`
	Failure *failure `xml:"failure"`
}

type failure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Write writes the cases to a file, as one suite.
func Write(file string, cases []Case) error {
	all := suite{Name: "callflow", counts: counts{Tests: len(cases)}}
	for _, c := range cases {
		entry := testcase{
			Name: filepath.Base(c.Path), Class: filepath.ToSlash(filepath.Dir(c.Path)), File: filepath.ToSlash(c.Path),
			Seconds: strconv.FormatFloat(c.Took.Seconds(), 'f', 3, 64),
		}
		if c.Err != nil {
			summary, _, _ := strings.Cut(c.Err.Error(), "\n")
			entry.Failure = &failure{summary, c.Err.Error()}
			all.Failures++
		}
		all.Cases = append(all.Cases, entry)
	}
	text, err := xml.MarshalIndent(report{counts: all.counts, Suite: all}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(xml.Header+string(text)+"\n"), 0o666)
}
