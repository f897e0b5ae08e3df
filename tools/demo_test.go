package main

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glimpse/device/camera"
	"glimpse/model"
	"glimpse/tools/demo"
	"glimpse/tools/madeup"
)

func TestDemoNamesItsVisitorsAndNotTheStranger(t *testing.T) {
	faces := t.TempDir()
	if err := madeup.WriteGallery(faces, 6, 3); err != nil {
		t.Fatal(err)
	}
	for _, faces := range []string{"", faces} {
		dir := t.TempDir()
		story, err := demo.Write(dir, faces)
		if err != nil || !strings.Contains(story, "made up") {
			t.Fatalf("the story is %q, and the error %v", story, err)
		}
		got := watchClip(t, packFolder(t, filepath.Join(dir, "gallery.csv")), filepath.Join(dir, "walk.mjpeg"))
		if want := []string{"Ada", "Ben", "Cleo", "Dev", ""}; !slices.Equal(got, want) {
			t.Errorf("with faces from %q, the events are %q, want %q", faces, got, want)
		}
	}
}

func TestDemoRefusesTooFewFaces(t *testing.T) {
	faces := t.TempDir()
	if err := madeup.WriteGallery(faces, 3, 1); err != nil {
		t.Fatal(err)
	}
	if _, err := demo.Write(t.TempDir(), faces); err == nil || !strings.Contains(err.Error(), "two usable photos") {
		t.Errorf("the error is %v", err)
	}
}

func watchClip(t *testing.T, m *model.Model, path string) (events []string) {
	t.Helper()
	source, err := camera.Open(camera.Config{Source: path})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	for watcher := newWatcher(t, m); ; {
		frame, err := source.Next(context.Background())
		if errors.Is(err, io.EOF) {
			return append(events, eventNames(m, watcher.Flush())...)
		} else if err != nil {
			t.Fatal(err)
		}
		events = append(events, eventNames(m, watcher.Watch(frame.Image).Events)...)
	}
}
