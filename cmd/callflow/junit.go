package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/adapter/disk"
)

// A junitCase is one test. Err is nil if it passed.
type junitCase struct {
	Path string
	// Detail follows the file's name, where a file has several tests.
	Detail string
	Took   time.Duration
	Err    error
	// Errored says that the test could not be carried out.
	Errored bool
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr,omitempty"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitTestcase `xml:"testcase"`
}

type junitTestcase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Error   *junitFailure `xml:"error"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func junitFailureOf(err error) *junitFailure {
	summary, _, _ := strings.Cut(err.Error(), "\n")
	return &junitFailure{summary, err.Error()}
}

// writeJUnit writes the cases as one suite, in the XML that CI services read.
func writeJUnit(file string, cases []junitCase) error {
	all := junitSuite{Name: "callflow", junitCounts: junitCounts{Tests: len(cases)}}
	for _, c := range cases {
		entry := junitTestcase{
			Name: filepath.Base(c.Path) + c.Detail, Class: filepath.ToSlash(filepath.Dir(c.Path)), File: filepath.ToSlash(c.Path),
			Seconds: strconv.FormatFloat(c.Took.Seconds(), 'f', 3, 64),
		}
		if c.Errored {
			entry.Error = junitFailureOf(c.Err)
			all.Errors++
		} else if c.Err != nil {
			entry.Failure = junitFailureOf(c.Err)
			all.Failures++
		}
		all.Cases = append(all.Cases, entry)
	}
	text, err := xml.MarshalIndent(junitReport{junitCounts: all.junitCounts, Suite: all}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return disk.Write(file, []byte(xml.Header+string(text)+"\n"), 0o666)
}
