package main

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// Positions of every parsed file.
var positions = token.NewFileSet()

// A file is one version of a Go source file. Each view of it is made when it is first needed.
type file struct {
	path     string
	stamp    stamp
	text     []byte
	skeleton *skeleton
	source   *source
	matches  map[platform]bool
	// The names that its declarations use, apart from those of tests.
	sharedNames map[string]bool
}

type skeleton struct {
	text []byte
	tree *ast.File
}

// A stamp changes when the file or folder does. It is zero for one that is missing.
type stamp struct{ size, modified int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

func (f *file) isTest() bool { return strings.HasSuffix(f.path, "_test.go") }

// content has no BOM and `\n` line ends, like the text that the client sends. An unreadable file is empty: what it
// declares is then unknown, which can only silence a finding.
func (f *file) content() []byte {
	if f.text == nil {
		if f.stamp == (stamp{}) {
			f.stamp = stampOf(f.path)
		}
		raw, _ := os.ReadFile(f.path)
		f.text = bytes.TrimPrefix(raw, []byte("\ufeff"))
		if raw == nil || bytes.IndexByte(raw, '\r') >= 0 {
			f.text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(f.text)))
		}
	}
	return f.text
}

func (f *file) reduced() *skeleton {
	if f.skeleton == nil {
		f.skeletonLike(nil)
	}
	return f.skeleton
}

// skeletonLike shares the skeleton of another version of the file where it is the same, which keeps packages valid.
func (f *file) skeletonLike(other *file) {
	text := skeletonOf(f.content())
	if other != nil && bytes.Equal(other.reduced().text, text) {
		f.skeleton = other.skeleton
		return
	}
	tree, _ := parser.ParseFile(positions, f.path, text, parser.SkipObjectResolution|parser.AllErrors)
	f.skeleton = &skeleton{text, tree}
}

func (f *file) packageName() string { return f.reduced().tree.Name.Name }

// A folder holds the Go files of one directory, in order of name.
type folder struct {
	path  string
	stamp stamp
	files []*file
}

func readFolder(path string) *folder {
	found := &folder{path: path, stamp: stampOf(path)}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || name[0] == '.' || name[0] == '_' {
			continue
		}
		if full := filepath.Join(path, name); entry.Type().IsRegular() || isRegular(full) {
			found.files = append(found.files, &file{path: full})
		}
	}
	return found
}

// Reading a pipe or a device behind a link might never end.
func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (d *folder) file(path string) *file {
	for _, f := range d.files {
		if f.path == path {
			return f
		}
	}
	return nil
}

// refresh forgets the files that changed on disk, and reports whether other packages can see the change.
func (d *folder) refresh() (visible bool) {
	if stampOf(d.path) != d.stamp {
		before := *d
		*d = *readFolder(d.path)
		for i, f := range d.files {
			if kept := before.file(f.path); kept != nil {
				d.files[i] = kept
			} else {
				visible = visible || !f.isTest()
			}
		}
		for _, f := range before.files {
			visible = visible || d.file(f.path) == nil && !f.isTest()
		}
	}
	for i, f := range d.files {
		if f.stamp != (stamp{}) && stampOf(f.path) != f.stamp {
			d.files[i] = &file{path: f.path}
			if f.skeleton != nil {
				d.files[i].skeletonLike(f)
			}
			visible = visible || !f.isTest()
		}
	}
	return visible
}

func isInside(path, root string) bool {
	return path == root || strings.HasPrefix(path, root+string(filepath.Separator))
}
