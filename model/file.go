package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"glimpse/model/codec"
	"glimpse/model/finder"
	"glimpse/model/near"
)

// FormatVersion is the version of the files that Encode writes.
const FormatVersion = 1

// magic holds a line end and a high byte, so that a transfer as text spoils it.
const magic = "\x89GLM\r\n\x1a\n"

// The header is the magic, the version and the length of the whole file.
const (
	versionAt   = len(magic)
	lengthAt    = versionAt + 4
	headerBytes = lengthAt + 4
)

// Encode returns the model's file.
func (m *Model) Encode() []byte {
	var w codec.Writer
	w.Uint64(math.Float64bits(m.FalseAccept))
	w.Section(m.encodePeople)
	w.Text(m.Recogniser.Method())
	w.Section(m.Recogniser.Encode)
	w.Bool(m.Finder != nil)
	if m.Finder != nil {
		w.Section(m.Finder.Encode)
	}
	w.Bool(m.Near != nil)
	if m.Near != nil {
		w.Section(m.Near.Encode)
	}
	return seal(w.Data())
}

// seal puts the header before body and the checksum after it.
func seal(body []byte) []byte {
	length := headerBytes + len(body) + sha256.Size
	file := append(make([]byte, 0, length), magic...)
	file = binary.LittleEndian.AppendUint32(file, FormatVersion)
	file = binary.LittleEndian.AppendUint32(file, uint32(length))
	file = append(file, body...)
	sum := sha256.Sum256(file)
	return append(file, sum[:]...)
}

// Load reads a model's file. An error names the file and the cause, in one line.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	defer file.Close()
	m, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", path, err)
	}
	return m, nil
}

// read looks at the header first, so that a wrong file is refused however large it is.
func read(file *os.File) (*Model, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	header := make([]byte, min(int64(headerBytes), info.Size()))
	if _, err := io.ReadFull(file, header); err != nil {
		return nil, err
	}
	if err := checkHeader(header, info.Size()); err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	if _, err := file.ReadAt(data, 0); err != nil {
		return nil, err
	}
	return Decode(data)
}

func checkHeader(header []byte, size int64) error {
	switch known := min(len(header), len(magic)); {
	case size == 0:
		return errors.New("the file is empty")
	case string(header[:known]) != magic[:known]:
		return errors.New("the file is not a glimpse model")
	case size < int64(headerBytes+sha256.Size):
		return fmt.Errorf("the file is cut short, at %d bytes", size)
	}
	version := binary.LittleEndian.Uint32(header[versionAt:])
	switch length := int64(binary.LittleEndian.Uint32(header[lengthAt:])); {
	case version > FormatVersion:
		return fmt.Errorf("the file has format version %d, newer than this program's %d: upgrade glimpse", version, FormatVersion)
	case size < length:
		return fmt.Errorf("the file is cut short, at %d of %d bytes", size, length)
	case size > length || version == 0:
		return errors.New("the file is corrupted: its header does not fit it")
	case size > MaxFileBytes:
		return fmt.Errorf("the file is over the limit of %d MB", MaxFileBytes>>20)
	}
	return nil
}

// Decode reads a model from its file's bytes.
func Decode(data []byte) (*Model, error) {
	if err := checkHeader(data, int64(len(data))); err != nil {
		return nil, err
	}
	end := len(data) - sha256.Size
	sum := sha256.Sum256(data[:end])
	if !bytes.Equal(sum[:], data[end:]) {
		return nil, errors.New("the file is corrupted: its checksum does not match")
	}
	m := &Model{Hash: hex.EncodeToString(sum[:]), Version: int(binary.LittleEndian.Uint32(data[versionAt:]))}
	r := codec.NewReader(data[headerBytes:end])
	m.decode(r)
	if r.Len() > 0 {
		r.Fail(fmt.Errorf("%d bytes are left over", r.Len()))
	}
	if r.Err() != nil {
		return nil, fmt.Errorf("the file is not valid: %w", r.Err())
	}
	return m, nil
}

func (m *Model) decode(r *codec.Reader) {
	m.FalseAccept = math.Float64frombits(r.Uint64())
	r.Fail(CheckFalseAccept(m.FalseAccept))
	r.Section("people", m.decodePeople)
	method := r.Text("the method", MaxNameBytes)
	decode, known := decoders[method]
	if !known {
		r.Fail(fmt.Errorf("this program has no method %q: upgrade glimpse", method))
	}
	r.Section(method, func(r *codec.Reader) { m.Recogniser = decode(r, len(m.People)) })
	if r.Bool() {
		r.Section("the finder", func(r *codec.Reader) { m.Finder = finder.Decode(r) })
	}
	if r.Bool() {
		r.Section("the network", func(r *codec.Reader) { m.Near = near.Decode(r, len(m.People)) })
	}
}

// CheckFalseAccept returns an error for a rate that a model cannot have.
func CheckFalseAccept(rate float64) error {
	if rate >= MinFalseAccept && rate <= MaxFalseAccept {
		return nil
	}
	return fmt.Errorf("the false-accept rate %g is outside %g to %g (0.01 is 1%%)", rate, MinFalseAccept, MaxFalseAccept)
}

func (m *Model) encodePeople(w *codec.Writer) {
	w.Int(len(m.People))
	for _, p := range m.People {
		w.Text(p.Name)
		w.Uint32(p.ID)
		w.Uint64(p.Card)
	}
}

func (m *Model) decodePeople(r *codec.Reader) {
	m.People = make([]Person, r.Int("the number of people", 1, MaxPeople))
	taken := make(map[uint32]bool, len(m.People))
	for i := range m.People {
		p := Person{Name: r.Text("a name", MaxNameBytes), ID: r.Uint32(), Card: r.Uint64()}
		if p.Name == "" {
			r.Fail(errors.New("a person has no name"))
		}
		if taken[p.ID] {
			r.Fail(fmt.Errorf("two people have the number %d", p.ID))
		}
		m.People[i], taken[p.ID] = p, true
	}
}
