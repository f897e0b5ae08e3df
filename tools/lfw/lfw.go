// Package lfw reads a training set laid out as Labeled Faces in the Wild is: one folder a person,
// and beside the set's folder a CSV file of the same name with every face's box and landmarks.
package lfw

import (
	"encoding/csv"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strconv"

	"glimpse/device/picture"
	"glimpse/model/face"
)

// Photo is one picture of the set, with its labelled faces.
type Photo struct {
	Picture *image.Gray
	// Person numbers the photo's folder, from 0 in the order of the CSV file.
	Person int
	// Faces holds everyone in the picture.
	Faces []face.Face
	// Subject indexes Faces at the folder's person, or is -1 when the labels missed them.
	Subject int
}

// HeldOut reports whether the photo belongs to the tenth of people that no network is trained on.
func (p *Photo) HeldOut() bool { return p.Person%10 == 9 }

// The columns are path, subject, score, the box, and five landmarks.
const columns = 17

// Load reads dir and the labels in dir.csv.
func Load(dir string) ([]Photo, error) {
	labels := filepath.Clean(dir) + ".csv"
	file, err := os.Open(labels)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.FieldsPerRecord = columns
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", labels, err)
	}
	if len(rows) < 2 {
		return nil, fmt.Errorf("%s lists no faces", labels)
	}
	var photos []Photo
	people, photoAt := map[string]int{}, map[string]int{}
	for i, row := range rows[1:] {
		path := filepath.Join(filepath.Dir(labels), row[0])
		if _, seen := photoAt[path]; !seen {
			gray, err := picture.Load(path)
			if err != nil {
				return nil, err
			}
			folder := filepath.Dir(path)
			if _, seen := people[folder]; !seen {
				people[folder] = len(people)
			}
			photoAt[path] = len(photos)
			photos = append(photos, Photo{Picture: gray, Person: people[folder], Subject: -1})
		}
		if err := photos[photoAt[path]].add(row); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", labels, i+2, err)
		}
	}
	return photos, nil
}

func (p *Photo) add(row []string) error {
	var v [columns - 3]float32
	for i := range v {
		number, err := strconv.ParseFloat(row[3+i], 32)
		if err != nil {
			return err
		}
		v[i] = float32(number)
	}
	f := face.Face{Picture: p.Picture, Box: face.Box{X: v[0], Y: v[1], W: v[2], H: v[3]}, Found: true}
	for i := range f.Landmarks {
		f.Landmarks[i] = face.Point{X: v[4+2*i], Y: v[5+2*i]}
	}
	if row[1] == "1" {
		p.Subject = len(p.Faces)
	}
	p.Faces = append(p.Faces, f)
	return nil
}
