package gallery

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"glimpse/device/picture"
)

func (g *Gallery) readFolder(root string) error {
	folders, loose, err := children(root)
	if err != nil {
		return err
	}
	if len(loose) > 0 {
		g.Notes = append(g.Notes, fmt.Sprintf("%s: left out, since it is in nobody's folder (%d such pictures in all)", loose[0], len(loose)))
	}
	// A link from one person's folder to the gallery or to another's would enrol the wrong face.
	fenced, err := resolveAll(append([]string{root}, folders...))
	if err != nil {
		return err
	}
	names := map[string]string{}
	var empty []error
	for _, folder := range folders {
		name := tidy(filepath.Base(folder))
		if other, seen := names[identity(name)]; seen && other != name {
			return fmt.Errorf("the folders %q and %q differ only in letter case or spacing: merge them, or rename one", other, name)
		}
		names[identity(name)] = name
		before := len(g.Entries)
		w := walker{g, Entry{Person: name, Role: Enrol}, fenced, map[string]bool{}}
		if err := w.walk(folder); err != nil {
			return err
		}
		if len(g.Entries) == before {
			empty = append(empty, fmt.Errorf("%s holds no picture: add one, or remove the folder", folder))
		}
	}
	return errors.Join(empty...)
}

// AddTraining adds every picture under a folder, for training. Those in a sub-folder count as the person's of that name.
func (g *Gallery) AddTraining(root string) error {
	before := len(g.Entries)
	if err := g.addTraining(root); err != nil {
		return fmt.Errorf("training folder %s: %w", root, err)
	}
	if len(g.Entries) == before {
		return fmt.Errorf("training folder %s holds no picture", root)
	}
	return nil
}

func (g *Gallery) addTraining(root string) error {
	folders, loose, err := children(root)
	if err != nil {
		return err
	}
	fenced, err := resolveAll(append([]string{root}, folders...))
	if err != nil {
		return err
	}
	w := walker{g, Entry{Role: Train}, fenced, map[string]bool{}}
	if err := w.addAll(loose); err != nil {
		return err
	}
	for _, folder := range folders {
		w.entry.Person = filepath.Base(folder)
		if err := w.walk(folder); err != nil {
			return err
		}
	}
	return nil
}

// walker adds the pictures under a folder, following links, each picture once.
type walker struct {
	gallery *Gallery
	entry   Entry
	// fenced are the folders that no link may lead into, and seen is what has been added. Both hold resolved paths.
	fenced, seen map[string]bool
}

func (w *walker) walk(folder string) error {
	folders, pictures, err := children(folder)
	if err != nil {
		return err
	}
	if err := w.addAll(pictures); err != nil {
		return err
	}
	here, err := resolve(folder)
	if err != nil {
		return err
	}
	for _, sub := range folders {
		target, err := resolve(sub)
		if err != nil {
			return err
		}
		if w.seen[target] || w.fenced[target] || contains(target, here) {
			continue
		}
		w.seen[target] = true
		if err := w.walk(sub); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) addAll(pictures []string) error {
	for _, path := range pictures {
		// A broken link is added, so that loading it tells the user.
		if target, err := resolve(path); err == nil {
			if w.seen[target] {
				continue
			}
			w.seen[target] = true
		}
		w.entry.Path = path
		if err := w.gallery.add(w.entry); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// children returns the paths of the folders and the pictures in a folder, in order.
func children(folder string) (folders, pictures []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, statErr := os.Stat(path); {
		case picture.IsClutter(entry.Name()):
		case statErr == nil && info.IsDir():
			folders = append(folders, path)
		case picture.IsPicture(path):
			pictures = append(pictures, path)
		}
	}
	return folders, pictures, err
}

func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func resolveAll(paths []string) (map[string]bool, error) {
	targets := map[string]bool{}
	for _, path := range paths {
		target, err := resolve(path)
		if err != nil {
			return nil, err
		}
		targets[target] = true
	}
	return targets, nil
}

// contains reports whether path is folder or lies under it.
func contains(folder, path string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(folder, separator)+separator)
}
