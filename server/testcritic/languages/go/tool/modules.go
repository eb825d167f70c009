package main

import (
	"encoding/json"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A module says where the imports of its packages are on disk.
type module struct {
	root, name string
	// Its go.work, if it has one.
	work string
	// The version of the language that it asks for, as in `go1.21`. Empty where there is no go.mod.
	version string
	// Where its go.mod and go.work name a folder.
	folders []namedFolder
	// The root of each module that is read from source: this one, those of its workspace, and local replacements.
	roots map[string]string
	// The go.mod and go.work files that were read, or looked for.
	manifests map[string]stamp
	// The name that each quoted import path declares.
	importNames map[string]string
}

// A namedFolder is sent as a NamedFolder of protocol.py.
type namedFolder struct {
	Manifest string `json:"manifest"`
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Folder   string `json:"folder"`
}

// A word of a manifest has no quotes in its text, but its offsets include them.
type word struct {
	text       string
	start, end int
}

func findModule(folder string) *module {
	m := &module{roots: map[string]string{}, manifests: map[string]stamp{}, importNames: map[string]string{}}
	if m.root = m.nearest(folder, "go.mod"); m.root == "" {
		m.root = folder
		return m
	}
	manifest := filepath.Join(m.root, "go.mod")
	m.addReplacements(manifest)
	// What Go assumes of a go.mod that states none.
	m.version = "go1.16"
	for _, stated := range m.directives(manifest, "go") {
		m.version = "go" + stated[0].text
	}
	if workspace := m.nearest(m.root, "go.work"); workspace != "" {
		m.work = filepath.Join(workspace, "go.work")
		m.addReplacements(m.work)
		for _, use := range m.directives(m.work, "use") {
			m.add(m.noteFolder(m.work, use[0]))
		}
	}
	m.name = m.add(m.root)
	return m
}

func (m *module) nearest(folder, name string) string {
	for ; ; folder = filepath.Dir(folder) {
		manifest := filepath.Join(folder, name)
		if m.manifests[manifest] = stampOf(manifest); isRegular(manifest) {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
}

func (m *module) add(root string) (name string) {
	for _, words := range m.directives(filepath.Join(root, "go.mod"), "module") {
		name = words[0].text
		m.roots[name] = root
	}
	return name
}

func (m *module) addReplacements(manifest string) {
	for _, words := range m.directives(manifest, "replace") {
		if target := words[len(words)-1]; strings.HasPrefix(target.text, ".") || filepath.IsAbs(target.text) {
			m.roots[words[0].text] = m.noteFolder(manifest, target)
		}
	}
}

// noteFolder gives the folder that a word of a manifest names.
func (m *module) noteFolder(manifest string, named word) string {
	folder := filepath.Clean(named.text)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(filepath.Dir(manifest), folder)
	}
	m.folders = append(m.folders, namedFolder{manifest, named.start, named.end, folder})
	return folder
}

var manifestWord = regexp.MustCompile("\"[^\"]*\"|`[^`]*`|//.*|[()]|[^\\s()\\x{feff}]+")

// directives returns the words after each use of verb, alone or as a block. golang.org/x/mod would need a download.
func (m *module) directives(manifest, verb string) (found [][]word) {
	if m.manifests[manifest] = stampOf(manifest); !isRegular(manifest) {
		return nil
	}
	text, _ := os.ReadFile(manifest)
	var block []word
	offset := 0
	for _, line := range strings.SplitAfter(string(text), "\n") {
		words := slices.Clone(block)
		for _, at := range manifestWord.FindAllStringIndex(line, -1) {
			if written := line[at[0]:at[1]]; written == "(" {
				block = words
			} else if written == ")" {
				block = nil
			} else if !strings.HasPrefix(written, "//") {
				words = append(words, word{strings.Trim(written, "\"`"), offset + at[0], offset + at[1]})
			}
		}
		if len(words) > 1 && words[0].text == verb {
			found = append(found, words[1:])
		}
		offset += len(line)
	}
	return found
}

func (m *module) changed() bool {
	for manifest, before := range m.manifests {
		if stampOf(manifest) != before {
			return true
		}
	}
	return false
}

// has reports whether an import path lies in the module.
func (m *module) has(importPath string) bool {
	return m.name != "" && isBelow(importPath, m.name)
}

// isBelow is also true of root itself.
func isBelow(importPath, root string) bool { return strings.HasPrefix(importPath+"/", root+"/") }

// MarshalJSON gives the Module of protocol.py.
func (m *module) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{
		"folder": m.root, "path": m.name, "work": m.work, "has_generics": version.Compare(m.version, "go1.18") >= 0,
		"named_folders": append([]namedFolder{}, m.folders...),
	})
}

// isToolchain reports whether this is the source of Go itself.
func (m *module) isToolchain() bool { return m.name == "std" || m.name == "cmd" }

// folderOf returns where an import is read from, or "" if it is not read.
func (m *module) folderOf(importPath, library string) string {
	if m.name == "std" {
		library = m.root
	}
	for prefix := importPath; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		if root, ok := m.roots[prefix]; ok {
			return filepath.Join(root, importPath[len(prefix):])
		}
	}
	if first, _, _ := strings.Cut(importPath, "/"); !strings.Contains(first, ".") {
		return filepath.Join(library, importPath)
	}
	if m.isToolchain() {
		return filepath.Join(m.root, "vendor", importPath)
	}
	return ""
}

func (m *module) importPathOf(folder string) string {
	below, _ := filepath.Rel(m.root, folder)
	if m.name == "std" {
		return strings.TrimPrefix(filepath.ToSlash(below), "vendor/")
	}
	return path.Join(m.name, filepath.ToSlash(below))
}

var versionOrPrefix = regexp.MustCompile(`[/.]v\d+$|\bgo-|[-.]go$`)

// usualName is the name that convention gives the package at an import path.
func usualName(importPath string) string {
	if !strings.ContainsAny(importPath, ".-0123456789") {
		return path.Base(importPath)
	}
	return path.Base(versionOrPrefix.ReplaceAllString(importPath, ""))
}
