// The instrumenter rewrites a test file so that it tells how far it got, and the code under test so that each of its
// breakages can be switched on at run time. It reads a request from the file that its argument names, and writes the
// answer to stdout. No line changes its number.
package main

import (
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
)

type span [4]int

type check struct {
	Span span
	Kind string
}

type test struct {
	ID string
	// Of its name.
	Line   int
	Checks []check
}

type request struct {
	File         string
	ModuleFolder string
	ModulePath   string
	// The import path of the probe package.
	Probe       string
	HasGenerics bool
	Tests       []test
}

type answer struct {
	Package string `json:"package"`
	// A build constraint leaves the file out, unless the user's GOFLAGS set its tag.
	Constrained bool `json:"constrained"`
	// The new text of each changed file.
	Sources   map[string]string   `json:"sources"`
	Breakages []breakage          `json:"breakages"`
	Outlines  map[string]*outline `json:"outlines"`
	// Every file of the module that is compiled into the tests.
	Files []string `json:"files"`
}

// The size of the probe package's table.
const maxProbes = 1 << 20

// counter numbers probes and breakages alike.
type counter int

func (c *counter) next() int {
	*c++
	return int(*c) % maxProbes
}

func main() {
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(path string) error {
	var asked request
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &asked); err != nil {
		return err
	}
	loaded, err := load(asked)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(instrument(asked, loaded))
}

func instrument(asked request, loaded *project) answer {
	var probes counter
	matches, _ := build.Default.MatchFile(filepath.Split(asked.File))
	result := answer{
		Constrained: !matches,
		Package:     loaded.name,
		Sources:     map[string]string{},
		Breakages:   []breakage{},
		Outlines:    map[string]*outline{},
		Files:       loaded.compiledFiles(filepath.Dir(asked.File)),
	}
	// First, so that the numbers of breakages, and with them Go's build cache, outlast an edit of the tests.
	for _, source := range loaded.subjects {
		result.Breakages = append(result.Breakages, breakFile(source, &probes)...)
	}
	for _, each := range asked.Tests {
		result.Outlines[each.ID] = outlineTest(loaded, each, &probes)
	}
	for _, source := range loaded.tests {
		markFailures(source)
	}
	for _, source := range append(loaded.subjects, loaded.tests...) {
		if len(source.wrappings) > 0 {
			result.Sources[source.path] = source.rewritten(asked.Probe)
		}
	}
	return result
}
