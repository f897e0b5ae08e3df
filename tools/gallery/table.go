package gallery

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxTableBytes is the size of the largest CSV file.
const MaxTableBytes = 64 << 20

// mostTitleRows bounds the search for the header.
const mostTitleRows = 50

// Table is a CSV file as a spreadsheet saves it.
type Table struct {
	// Rows are those under the header that are not empty.
	Rows []Row

	separator rune
	titles    [][]string
	header    []string
	columns   map[string]int
}

// Row is one row of a table.
type Row struct {
	// Line is where the row starts in the file.
	Line    int
	cells   []string
	columns map[string]int
}

// Text returns the cell in the named column, or "" if there is none.
func (r Row) Text(column string) string {
	if i, ok := r.columns[column]; ok && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

// wholeNumber matches 7, and 7.0 or 7,00 as a column with decimals shows it. 7.000 may mean seven thousand.
var wholeNumber = regexp.MustCompile(`^['+]?(\d+)([.,]00?)?$`)

// Whole returns the cell in the named column as a number from least to most.
func (r Row) Whole(column string, least, most uint64) (uint64, error) {
	if match := wholeNumber.FindStringSubmatch(r.Text(column)); match != nil {
		if n, err := strconv.ParseUint(match[1], 10, 64); err == nil && n >= least && n <= most {
			return n, nil
		}
	}
	return 0, fmt.Errorf("line %d: %s is %.40q, but must be a whole number from %d to %d, in plain digits", r.Line, column, r.Text(column), least, most)
}

// Decimal returns the cell in the named column as a finite number, written with a decimal point or comma.
func (r Row) Decimal(column string) (float64, error) {
	v, err := strconv.ParseFloat(strings.Replace(r.Text(column), ",", ".", 1), 32)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("line %d: %s is %.40q, but must be a number", r.Line, column, r.Text(column))
	}
	return v, nil
}

// ReadTable reads a CSV file. Its header is the first row that names all the required columns, in any letter case.
func ReadTable(path string, required ...string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.UTF8Validator)), MaxTableBytes+1))
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return nil, fmt.Errorf("line %d is not UTF-8 text: save the file as \"CSV UTF-8\"", 1+bytes.Count(text, []byte("\n")))
	case err != nil:
		return nil, err
	case len(text) > MaxTableBytes:
		return nil, fmt.Errorf("the file is larger than the limit of %d MB", MaxTableBytes>>20)
	}
	return parseTable(string(text), required)
}

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

func parseTable(text string, required []string) (*Table, error) {
	text = lineEnds.Replace(text)
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		t := &Table{separator: separator}
		if t.findHeader(reader, required) {
			return t, t.readRows(reader, required)
		}
	}
	return nil, fmt.Errorf("found no header row with the columns %s", strings.Join(required, ", "))
}

func (t *Table) findHeader(reader *csv.Reader, required []string) bool {
	reader.LazyQuotes = true // A title may hold anything.
	defer func() { reader.LazyQuotes = false }()
	for range mostTitleRows {
		cells, err := reader.Read()
		if err != nil {
			return false
		}
		t.columns = map[string]int{}
		for i, cell := range slices.Backward(cells) {
			t.columns[columnName(cell)] = i
		}
		if !slices.ContainsFunc(required, func(column string) bool { return !t.has(column) }) {
			t.header = cells
			return true
		}
		t.titles = append(t.titles, cells)
	}
	return false
}

func columnName(cell string) string { return strings.ReplaceAll(identity(cell), " ", "_") }

func (t *Table) has(column string) bool {
	_, ok := t.columns[column]
	return ok
}

func (t *Table) readRows(reader *csv.Reader, required []string) error {
	for i, cell := range t.header {
		if name := columnName(cell); t.columns[name] != i && slices.Contains(required, name) {
			return fmt.Errorf("two columns are called %s", name)
		}
	}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		switch {
		case blank(cells) || slices.Equal(cells, t.header):
		case len(cells) > len(t.header) && !blank(cells[len(t.header):]):
			return fmt.Errorf("line %d has more cells than the header: put quotes around a cell that holds %q", line, t.separator)
		case len(t.Rows) == MaxPictures:
			return fmt.Errorf("there are more rows than the limit of %d", MaxPictures)
		default:
			t.Rows = append(t.Rows, Row{line, cells, t.columns})
		}
	}
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

// set changes a row's cell in a column that the table has.
func (t *Table) set(row *Row, column, text string) {
	row.columns = t.columns
	for len(row.cells) < len(t.header) {
		row.cells = append(row.cells, "")
	}
	row.cells[t.columns[column]] = text
}

// encode returns the table as UTF-8, with the separator and titles that it had.
func (t *Table) encode() []byte {
	var file bytes.Buffer
	records := append(slices.Clone(t.titles), t.header)
	for _, row := range t.Rows {
		records = append(records, row.cells)
	}
	writer := csv.NewWriter(&file)
	writer.Comma = t.separator
	_ = writer.WriteAll(records) // Writing to memory cannot fail.
	if bytes.ContainsFunc(file.Bytes(), func(r rune) bool { return r > '~' }) {
		// Without the mark, Excel garbles accents.
		return append([]byte("\ufeff"), file.Bytes()...)
	}
	return file.Bytes()
}
