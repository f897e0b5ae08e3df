package gallery

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"glimpse/model"
)

const (
	composed   = "Jos\u00e9"
	decomposed = "Jose\u0301"
	pgm        = "P5 1 1 255\n."
)

// tree makes files in a new folder. Content that starts with "-> " makes a link.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, link := strings.CutPrefix(content, "-> "); err == nil && link {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func expectEntries(t *testing.T, g *Gallery, root string, want ...string) {
	t.Helper()
	var got []string
	for _, e := range g.Entries {
		path, _ := filepath.Rel(root, e.Path)
		got = append(got, fmt.Sprintf("%s|%s|%s", filepath.ToSlash(path), e.Person, e.Role))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func expectError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want an error with %q", err, cause)
	}
}

func read(t *testing.T, path string) *Gallery {
	t.Helper()
	g, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestFolderAsItComesOffAMacWindowsOrANAS(t *testing.T) {
	root := tree(t, map[string]string{
		"g/.DS_Store": "x", "g/people.csv": "name,id", "g/loose.pgm": pgm, "g/@eaDir/Ada/t.jpg": pgm, "g/$RECYCLE.BIN/a.jpg": pgm,
		"g/Ada L/1.JPG": pgm, "g/Ada L/._1.JPG": "x", "g/Ada L/Thumbs.db": "x", "g/Ada L/1.AAE": "<plist>",
		"g/Ada L/1.MOV": "\x00\x00\x00\x14ftypqt  ", "g/Ada L/@eaDir/1.JPG/thumb.jpg": pgm, "g/Ada L/2024/May/2": pgm,
		"g/Ada L/again.jpg": "-> 1.JPG", "g/Ada L/loop": "-> .", "g/Ada L/2024/up": "-> ..", "g/Ada L/all": "-> ..",
		"g/Ada L/above": "-> ../..", "g/Ada L/friend": "-> ../Bo", "g/Ada L/a": "-> b", "g/Ada L/b": "-> a",
		"g/Bo": "-> ../elsewhere", "elsewhere/1.pgm": pgm,
		"g/" + decomposed + "/1.pgm": pgm,
	})
	g := read(t, filepath.Join(root, "g"))
	expectEntries(t, g, root,
		"g/Ada L/1.JPG|Ada L|gallery", "g/Ada L/2024/May/2|Ada L|gallery", "g/Bo/1.pgm|Bo|gallery",
		"g/"+decomposed+"/1.pgm|"+composed+"|gallery")
	if len(g.Notes) != 1 || !strings.Contains(g.Notes[0], "loose.pgm") {
		t.Errorf("notes are %q", g.Notes)
	}
}

func TestFoldersThatAreRefused(t *testing.T) {
	for cause, files := range map[string]map[string]string{
		"Bo holds no picture": {"Ada/1.pgm": pgm, "Bo/clip.mov": "x"},
		"nobody to enrol":     {"1.pgm": pgm},
	} {
		_, err := Read(tree(t, files))
		expectError(t, err, cause)
	}
	root := tree(t, map[string]string{"Ada/1.pgm": pgm, "ada/2.pgm": pgm})
	if folders, _ := os.ReadDir(root); len(folders) == 2 { // Not every file system can hold both.
		_, err := Read(root)
		expectError(t, err, `"Ada" and "ada" differ only in letter case`)
	}
}

func TestTrainingFolder(t *testing.T) {
	root := tree(t, map[string]string{"g/Ada/1.pgm": pgm, "t/ADA/1.pgm": pgm, "t/2.pgm": pgm, "none/a.txt": "x"})
	g := read(t, filepath.Join(root, "g"))
	if err := g.AddTraining(filepath.Join(root, "t")); err != nil {
		t.Fatal(err)
	}
	expectEntries(t, g, root, "g/Ada/1.pgm|Ada|gallery", "t/2.pgm||train", "t/ADA/1.pgm|Ada|train")
	expectError(t, g.AddTraining(filepath.Join(root, "none")), "holds no picture")
}

func asUTF16(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestListAsSpreadsheetsSaveIt(t *testing.T) {
	const clean = "path,person,role\na/1.jpg," + composed + ",gallery\na/2.jpg," + composed + ",probe\n"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, list := range map[string]string{
		"clean":           clean,
		"semicolons":      with(",", ";"),
		"separator line":  "sep=;\n" + with(",", ";"),
		"spaces":          with(",", " , "),
		"quotes":          with("a/1.jpg,", `"a/1.jpg", `, composed, `"`+composed+`"`),
		"Windows":         "\ufeff" + with("\n", "\r\n", "/", `\`),
		"old Mac":         with("\n", "\r", composed, decomposed),
		"Unicode text":    asUTF16(with(",", "\t")),
		"letter case":     with("path", "PATH", "role", "Role", composed+",probe", "JOSÉ,Probe"),
		"title and gaps":  "Staff; the \"2nd\" floor,,\n\n" + with("\n", "\n,,\n"),
		"spare columns":   with("\n", ",,\n"),
		"header repeated": with("gallery\n", "gallery\npath,person,role\n"),
		"role left out":   with(",gallery", ""),
	} {
		t.Run(name, func(t *testing.T) {
			root := tree(t, map[string]string{"list.csv": list, "a/1.jpg": pgm, "a/2.jpg": pgm})
			expectEntries(t, read(t, filepath.Join(root, "list.csv")), root, "a/1.jpg|"+composed+"|gallery", "a/2.jpg|"+composed+"|probe")
		})
	}
}

func TestListsThatAreRefused(t *testing.T) {
	var crowd strings.Builder
	for i := range model.MaxPeople + 1 {
		fmt.Fprintf(&crowd, "1.jpg,%d\n", i)
	}
	const header = "path,person\n"
	for cause, list := range map[string]string{
		"no header row with the columns path, person": "file,name\n1.jpg,Ada",
		"two columns are called person":               "path,person,Person\n1.jpg,Ada,Bo",
		`line 2: the role "test"`:                     "path,person,role\n1.jpg,Ada,test",
		"line 2: the person has no name":              header + "1.jpg, ",
		"line 2: the path is empty":                   header + ",Ada",
		"line 2 has more cells":                       header + "1.jpg,Lovelace, Ada",
		"line 3 is not UTF-8":                         header + "1.jpg,Ada\n2.jpg,Jos\xe9\n",
		"line 2":                                      header + "1.jpg,\"Ada\n2.jpg,Bo\n",
		"limit of 255 bytes":                          header + "1.jpg," + strings.Repeat("a", model.MaxNameBytes+1),
		"people are more than the limit":              header + crowd.String(),
		"more rows than the limit":                    header + strings.Repeat("1,a\n", MaxPictures+1),
	} {
		_, err := Read(filepath.Join(tree(t, map[string]string{"list.csv": list}), "list.csv"))
		expectError(t, err, cause)
	}
}

func TestHugeTableIsRefused(t *testing.T) {
	path := filepath.Join(tree(t, map[string]string{"list.csv": ""}), "list.csv")
	if err := os.Truncate(path, MaxTableBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err := Read(path)
	expectError(t, err, "limit of 64 MB")
}
