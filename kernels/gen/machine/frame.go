package machine

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"strings"
)

// slot is a word, or half of one, among a function's arguments and results.
type slot struct {
	name         string
	offset, size int
}

func (s slot) String() string { return fmt.Sprintf("%s+%d(FP)", s.name, s.offset) }

// frame is the stack layout of a signature.
type frame struct {
	slots      map[string]slot
	size       int
	parameters []string
	hasResults bool
}

func (f *frame) slot(name string) slot {
	s, ok := f.slots[name]
	if !ok {
		panic("no argument called " + name)
	}
	return s
}

// layOut places the slices, pointers, ints and float32s of a signature.
func layOut(signature string, wordSize int) (frame, error) {
	expr, err := parser.ParseExpr("func" + signature)
	function, ok := expr.(*ast.FuncType)
	if err != nil || !ok {
		return frame{}, fmt.Errorf("%q is not a signature", signature)
	}
	f := frame{slots: map[string]slot{}, hasResults: function.Results != nil}
	fields := function.Params.List
	if f.hasResults {
		fields = append(fields, function.Results.List...)
	}
	for i, field := range fields {
		if i == len(function.Params.List) {
			f.align(wordSize)
		}
		names := field.Names
		if names == nil {
			names = []*ast.Ident{{Name: "ret"}}
		}
		for _, name := range names {
			if i < len(function.Params.List) {
				f.parameters = append(f.parameters, name.Name)
			}
			if err := f.place(name.Name, types.ExprString(field.Type), wordSize); err != nil {
				return frame{}, err
			}
		}
	}
	return f, nil
}

func (f *frame) place(name, kind string, wordSize int) error {
	switch {
	case strings.HasPrefix(kind, "[]"):
		f.add(name+"_base", wordSize)
		f.add(name+"_len", wordSize)
		f.add(name+"_cap", wordSize)
		f.slots[name] = f.slots[name+"_base"]
	case kind == "int" || strings.HasPrefix(kind, "*"):
		f.add(name, wordSize)
	case kind == "float32":
		f.add(name, FloatSize)
	default:
		return fmt.Errorf("%s: a kernel cannot take a %s", name, kind)
	}
	return nil
}

func (f *frame) add(name string, size int) {
	f.align(size)
	f.slots[name] = slot{name, f.size, size}
	f.size += size
}

func (f *frame) align(size int) { f.size = (f.size + size - 1) / size * size }
