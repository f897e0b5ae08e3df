package gallery

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glimpse/model"
)

// enrol does to people.csv what pack does.
func enrol(path string, previous []model.Person, names ...string) ([]model.Person, error) {
	r, err := ReadRoster(path)
	if err != nil {
		return nil, err
	}
	people, err := r.Enrol(names, previous)
	if err == nil && r.Changed {
		err = os.WriteFile(path, r.Encode(), 0o600)
	}
	return people, err
}

func rosterWith(t *testing.T, content string) string {
	t.Helper()
	return filepath.Join(tree(t, map[string]string{RosterName: content}), RosterName)
}

func TestRewritingKeepsTheUsersColumnsAndErasesThoseWhoLeft(t *testing.T) {
	path := rosterWith(t, "Staff\r\nRoom;ID;Name;Card\r\n\"1;2\";7,0;ADA;00123\r\n3;9;Bo;456\r\n4;;Cy\r\nto hire;;Di;\r\n")
	people, err := enrol(path, nil, "=Ed()", "Ada", "Cy")
	if want := []model.Person{{Name: "=Ed()", ID: 10}, {Name: "Ada", ID: 7, Card: 123}, {Name: "Cy", ID: 11}}; err != nil || !slices.Equal(people, want) {
		t.Errorf("got %v, %v, want %v", people, err, want)
	}
	const want = "Staff\nRoom;ID;Name;Card\n\"1;2\";7,0;ADA;00123\n;9;;\n4;11;Cy;\nto hire;;Di;\n;10;'=Ed();\n"
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnUnchangedRosterIsLeftAlone(t *testing.T) {
	const content = "\"name\",\"id\"\r\n\"Ada\",1\r\n,2\r\n"
	path := rosterWith(t, content)
	_, err := enrol(path, nil, "Ada")
	if got, _ := os.ReadFile(path); err != nil || string(got) != content {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestARowTypedAheadOfItsPhotosIsKept(t *testing.T) {
	path := rosterWith(t, "name,id,card\nAda,1,5\nBo,2,6\nCy,3,7\n")
	_, err := enrol(path, []model.Person{{Name: "Ada", ID: 1}, {Name: "Bo", ID: 2}}, "Ada")
	if got, _ := os.ReadFile(path); err != nil || string(got) != "name,id,card\nAda,1,5\n,2,\nCy,3,7\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRostersThatAreRefused(t *testing.T) {
	for cause, rows := range map[string]string{
		"lines 2 and 3 both have the number 1": "Ada,1\n,1",
		`both have the name "ada"`:             "Ada,1\nADA,2",
		"both have the card 5":                 "Ada,1,5\nBo,2,5",
		`line 2: id is "1.000"`:                "Ada,1.000",
		`id is "0"`:                            "Ada,0",
		`id is "4294967296"`:                   "Ada,4294967296",
		`card is "1.23E+10"`:                   "Ada,1,1.23E+10",
		"no number is left":                    "Bo,4294967295",
	} {
		_, err := enrol(rosterWith(t, "name,id,card\n"+rows), nil, "Ada")
		expectError(t, err, cause)
	}
}

func TestALostRosterRenumbersNobody(t *testing.T) {
	previous := []model.Person{{Name: "Ada", ID: 1}, {Name: "Cy", ID: 2, Card: 9}}
	for cause, names := range map[string][]string{
		`"Cy" is number 2, and would become 1`:    {"Cy"},
		`number 1 is "Ada", and would go to "Bo"`: {"Bo"},
		`"Cy" has a card`:                         {"Ada", "Cy"},
	} {
		_, err := enrol(filepath.Join(t.TempDir(), RosterName), previous, names...)
		expectError(t, err, cause)
	}
	_, err := enrol(filepath.Join(t.TempDir(), RosterName), previous[:1], "Ada", "Di")
	expectError(t, err, `"Di" might get a retired one`)

	people, err := enrol(rosterWith(t, string(EncodePeople(previous))), previous, "Ada", "Cy")
	if err != nil || !slices.Equal(people, previous) {
		t.Errorf("the model's own list gave %v, %v", people, err)
	}
	people, err = enrol(rosterWith(t, "name,id\nAda King,1"), previous, "Ada King")
	if err != nil || people[0].ID != 1 {
		t.Errorf("a change of name gave %v, %v", people, err)
	}
}

func TestANumberIsNeverChangedOrGivenAgain(t *testing.T) {
	pool := []string{"Ada", composed, "=1+1", "'=1+1", "'t Hart", "-", "@a", `say "hi"`, "a,b;c", "two\nlines", "名前", "007", "name"}
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		path := filepath.Join(folder, RosterName)
		_ = os.Remove(path)
		var previous []model.Person
		given := map[uint32]bool{}
		for range 5 {
			people, err := enrol(path, previous, rapid.SliceOfNDistinct(rapid.SampledFrom(pool), 1, 8, rapid.ID).Draw(t, "names")...)
			if err != nil {
				t.Fatal(err)
			}
			for _, p := range people {
				stayed := slices.ContainsFunc(previous, func(old model.Person) bool { return old.Name == p.Name })
				if stayed != slices.Contains(previous, p) || stayed != given[p.ID] {
					t.Fatalf("%v after %v", p, previous)
				}
				given[p.ID] = true
			}
			table, err := ReadTable(path, "name")
			if err != nil || slices.ContainsFunc(table.Rows, func(r Row) bool { return strings.IndexAny(r.Text("name"), "=+-@") == 0 }) {
				t.Fatalf("a name is a formula, or %v", err)
			}
			previous = people
		}
	})
}

func FuzzRoster(f *testing.F) {
	f.Add("Title\nname;id;card\nAda;1;5\n;2;\n", "Bo")
	f.Add("id\tName\n3\t\"=a\"\n", "=A")
	f.Fuzz(func(t *testing.T, text, name string) {
		var first []model.Person
		name = tidy(strings.ToValidUTF8(name, ""))
		for pass := range 2 {
			table, err := parseTable(strings.TrimPrefix(text, "\ufeff"), []string{"name", "id"})
			r := &Roster{table: table}
			if err == nil {
				err = r.readPeople()
			}
			var people []model.Person
			if err == nil {
				people, err = r.Enrol([]string{name}, first)
			}
			if pass == 0 && (err != nil || name == "") {
				return
			}
			if pass == 1 && (err != nil || r.Changed || !slices.Equal(people, first)) {
				t.Fatalf("%q gave %v, %v, after %v", text, people, err, first)
			}
			first, text = people, string(r.Encode())
		}
	})
}
