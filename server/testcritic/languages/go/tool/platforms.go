package main

import (
	"bytes"
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A platform decides which files belong to a package.
type platform struct {
	system, architecture string
	// Build tags, with commas between them.
	tags string
}

var host = platform{system: runtime.GOOS, architecture: runtime.GOARCH}

// go/build keeps its own lists private.
var (
	systems = strings.Fields("linux windows darwin plan9 js wasip1 freebsd netbsd openbsd dragonfly solaris " +
		"illumos aix android ios zos")
	architectures = strings.Fields("amd64 arm64 386 arm wasm riscv64 ppc64 ppc64le s390x loong64 mips mipsle " +
		"mips64 mips64le")
)

// Each combination of a file's tags is tried, so their number is bounded.
const mostTags = 6

func (f *file) buildsOn(p platform) bool {
	matches, known := f.matches[p]
	if !known {
		context := build.Default
		context.GOOS, context.GOARCH, context.CgoEnabled = p.system, p.architecture, true
		context.BuildTags = strings.FieldsFunc(p.tags, func(r rune) bool { return r == ',' })
		context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(f.content())), nil }
		matches, _ = context.MatchFile(filepath.Split(f.path))
		if f.matches == nil {
			f.matches = map[platform]bool{}
		}
		f.matches[p] = matches
	}
	return matches
}

// hasVariants reports whether a function is declared again in a file that this platform leaves out.
func (d *document) hasVariants(helper located) bool {
	if helper.source == d.source {
		return false
	}
	has, known := d.variants[helper.declaration]
	if !known {
		has = slices.ContainsFunc(d.workspace.folder(helper.pkg.folder).files, func(f *file) bool {
			isBuilt := slices.ContainsFunc(helper.pkg.files, func(built *file) bool { return built.path == f.path })
			return !isBuilt && f.isTest() == helper.source.file.isTest() && f.packageName() == helper.pkg.types.Name() &&
				d.workspace.source(f).declarations[helper.name] != nil
		})
		d.variants[helper.declaration] = has
	}
	return has
}

// platformFor finds a platform that builds the file, so that it is read with the files that it is compiled with.
func platformFor(f *file) platform {
	if f.buildsOn(host) {
		return host
	}
	choices := tagChoices(f)
	for _, system := range append([]string{host.system}, systems...) {
		for _, architecture := range append([]string{host.architecture}, architectures...) {
			for _, tags := range choices {
				if candidate := (platform{system, architecture, tags}); f.buildsOn(candidate) {
					return candidate
				}
			}
		}
	}
	return host
}

func tagChoices(f *file) []string {
	choices := []string{""}
	header, _, _ := bytes.Cut(f.content(), []byte("\npackage "))
	for _, line := range strings.Split(string(header), "\n") {
		if condition, err := constraint.Parse(line); err == nil {
			// Eval visits every tag, whatever the answers are.
			condition.Eval(func(tag string) bool {
				isPlatform := tag == "unix" || slices.Contains(systems, tag) || slices.Contains(architectures, tag)
				if !isPlatform && len(choices) < 1<<mostTags && !slices.Contains(choices, ","+tag) {
					for _, choice := range choices {
						choices = append(choices, choice+","+tag)
					}
				}
				return false
			})
		}
	}
	return choices
}
