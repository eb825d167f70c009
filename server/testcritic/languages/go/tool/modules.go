package main

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// A module says where the imports of its packages are on disk.
type module struct {
	root, name string
	// The root of each module that is read from source: this one, those of its workspace, and local replacements.
	roots map[string]string
	// The go.mod and go.work files that were read, or looked for.
	manifests map[string]stamp
	// The name that each quoted import path declares.
	importNames map[string]string
}

func findModule(folder string) *module {
	m := &module{roots: map[string]string{}, manifests: map[string]stamp{}, importNames: map[string]string{}}
	if m.root = m.nearest(folder, "go.mod"); m.root == "" {
		m.root = folder
		return m
	}
	m.addReplacements(filepath.Join(m.root, "go.mod"))
	if workspace := m.nearest(m.root, "go.work"); workspace != "" {
		manifest := filepath.Join(workspace, "go.work")
		m.addReplacements(manifest)
		for _, use := range m.directives(manifest, "use") {
			m.add(resolved(workspace, use[0]))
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
		name = words[0]
		m.roots[name] = root
	}
	return name
}

func (m *module) addReplacements(manifest string) {
	for _, words := range m.directives(manifest, "replace") {
		if target := words[len(words)-1]; strings.HasPrefix(target, ".") || filepath.IsAbs(target) {
			m.roots[words[0]] = resolved(filepath.Dir(manifest), target)
		}
	}
}

func resolved(base, target string) string {
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(base, target)
}

var manifestWord = regexp.MustCompile("\"[^\"]*\"|`[^`]*`|//.*|[()]|[^\\s()\\x{feff}]+")

// directives returns the words after each use of verb, alone or as a block. golang.org/x/mod would need a download.
func (m *module) directives(manifest, verb string) (found [][]string) {
	if m.manifests[manifest] = stampOf(manifest); !isRegular(manifest) {
		return nil
	}
	text, _ := os.ReadFile(manifest)
	var block []string
	for _, line := range strings.Split(string(text), "\n") {
		words := append([]string{}, block...)
		for _, word := range manifestWord.FindAllString(line, -1) {
			if word == "(" {
				block = words
			} else if word == ")" {
				block = nil
			} else if !strings.HasPrefix(word, "//") {
				words = append(words, strings.Trim(word, "\"`"))
			}
		}
		if len(words) > 1 && words[0] == verb {
			found = append(found, words[1:])
		}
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
