package gallery

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"glimpse/model"
)

// RosterName is the name of the file that holds people's numbers.
const RosterName = "people.csv"

// Roster is people.csv: each person's lasting number, and the card number that the user gave them.
type Roster struct {
	// Changed is true if the file must be written again.
	Changed bool
	// Notes tell the user of the rows that have no photos.
	Notes []string

	path  string
	table *Table
	// people has one element for each row. A retired number has no name, and a newcomer has no number.
	people []model.Person
}

// ReadRoster reads people.csv. If there is no such file, the roster is empty.
func ReadRoster(path string) (*Roster, error) {
	table, err := ReadTable(path, "name", "id")
	if errors.Is(err, fs.ErrNotExist) {
		table, err = parseTable("name,id", []string{"name", "id"})
	}
	r := &Roster{path: path, table: table}
	if err == nil {
		err = r.readPeople()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func (r *Roster) readPeople() error {
	lines := map[string]int{}
	for _, row := range r.table.Rows {
		person, err := readPerson(row)
		if err != nil {
			return err
		}
		var claims []string
		if person.Name != "" {
			claims = append(claims, fmt.Sprintf("the name %q", identity(person.Name)))
		}
		if person.ID != 0 {
			claims = append(claims, fmt.Sprint("the number ", person.ID))
		}
		if person.Card != 0 {
			claims = append(claims, fmt.Sprint("the card ", person.Card))
		}
		for _, claim := range claims {
			if first, taken := lines[claim]; taken {
				return fmt.Errorf("lines %d and %d both have %s", first, row.Line, claim)
			}
			lines[claim] = row.Line
		}
		r.people = append(r.people, person)
	}
	return nil
}

func readPerson(row Row) (person model.Person, err error) {
	person.Name = unguard(row.Text("name"))
	if row.Text("id") != "" {
		id, err := row.Whole("id", 1, math.MaxUint32)
		if err != nil {
			return person, err
		}
		person.ID = uint32(id)
	}
	if row.Text("card") != "" {
		person.Card, err = row.Whole("card", 1, math.MaxInt64)
	}
	return person, err
}

// Enrol returns the people of these names with their numbers. Newcomers get numbers that nobody has had, and
// those who are gone leave only their number. It refuses to differ from previous, the people of the model to be replaced.
func (r *Roster) Enrol(names []string, previous []model.Person) ([]model.Person, error) {
	rows, last := map[string]int{}, uint32(0)
	for i, person := range r.people {
		rows[identity(person.Name)], last = i, max(last, person.ID)
	}
	formerly, holders := map[string]model.Person{}, map[uint32]string{}
	for _, person := range previous {
		formerly[identity(person.Name)], holders[person.ID] = person, person.Name
	}
	// If someone's row is lost, so may be the rows of retired numbers.
	lost := slices.IndexFunc(names, func(name string) bool {
		_, listed := rows[identity(name)]
		return !listed && formerly[identity(name)].ID != 0
	})
	people, enrolled := make([]model.Person, len(names)), map[int]bool{}
	for i, name := range names {
		row, listed := rows[identity(name)]
		if !listed {
			row = len(r.people)
			r.people, r.table.Rows = append(r.people, model.Person{Name: name}), append(r.table.Rows, Row{})
		}
		person, was := &r.people[row], formerly[identity(name)]
		fresh := person.ID == 0
		if fresh {
			if last == math.MaxUint32 {
				return nil, fmt.Errorf("%s: no number is left after %d: give %q a free one", r.path, last, name)
			}
			last++
			person.ID, r.Changed = last, true
			r.table.set(&r.table.Rows[row], "id", strconv.FormatUint(uint64(last), 10))
		}
		switch holder := holders[person.ID]; {
		case was.ID != 0 && was.ID != person.ID:
			return nil, r.conflict("%q is number %d, and would become %d", name, was.ID, person.ID)
		case fresh && was.ID == 0 && holder != "":
			return nil, r.conflict("number %d is %q, and would go to %q", person.ID, holder, name)
		case fresh && was.ID == 0 && lost >= 0:
			return nil, r.conflict("%q has a number that is no longer listed, so %q might get a retired one", names[lost], name)
		case !listed && was.Card != 0:
			return nil, r.conflict("%q has a card, and would lose it", name)
		}
		people[i], enrolled[row] = model.Person{Name: name, ID: person.ID, Card: person.Card}, true
	}
	// A row that the last model did not hold either was typed ahead of its photos, or is misspelt.
	r.rewrite(enrolled, func(p model.Person) bool { return previous != nil && holders[p.ID] == "" })
	return people, nil
}

func (r *Roster) conflict(format string, args ...any) error {
	return fmt.Errorf("will not renumber the model that this would replace: in it, %s. Restore %s (inspect --people prints the model's), or delete the model to number afresh",
		fmt.Sprintf(format, args...), r.path)
}

// rewrite makes each name safe for spreadsheets, and erases all but the number of those no longer enrolled.
func (r *Roster) rewrite(enrolled map[int]bool, awaited func(model.Person) bool) {
	for i, person := range r.people {
		row := &r.table.Rows[i]
		r.table.set(row, "name", guard(person.Name))
		switch {
		case enrolled[i] || person.Name == "":
		case person.ID == 0 || awaited(person):
			r.Notes = append(r.Notes, fmt.Sprintf("%s: line %d: %q has no photos, and is not enrolled", r.path, row.Line, person.Name))
		default:
			r.Notes = append(r.Notes, fmt.Sprintf("%q is not in the gallery, so number %d is retired. Its row was %q", person.Name, person.ID, row.cells))
			id := row.Text("id")
			*row, r.people[i], r.Changed = Row{}, model.Person{ID: person.ID}, true
			r.table.set(row, "id", id)
		}
	}
}

// Encode returns the file.
func (r *Roster) Encode() []byte { return r.table.encode() }

// EncodePeople returns the people.csv that gives these people their numbers.
func EncodePeople(people []model.Person) []byte {
	t := Table{separator: ',', header: []string{"name", "id", "card"}}
	for _, p := range people {
		cells := []string{guard(p.Name), strconv.FormatUint(uint64(p.ID), 10), ""}
		if p.Card != 0 {
			cells[2] = strconv.FormatUint(p.Card, 10)
		}
		t.Rows = append(t.Rows, Row{cells: cells})
	}
	return t.encode()
}

// guard puts an apostrophe before a name that a spreadsheet would run as a formula.
func guard(name string) string {
	if looksLikeFormula(name) {
		return "'" + name
	}
	return name
}

func unguard(cell string) string {
	if looksLikeFormula(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

func looksLikeFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, "'"), "=+-@＝＋－＠") == 0
}
