package onnx_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glimpse/model/near"
	"glimpse/tools/onnx"
	ot "glimpse/tools/onnx/onnxtest"
)

const side = 16

// builder adds the blocks that face networks are made of.
type builder struct{ *ot.Graph }

func (b builder) conv(x string, in, out, size, stride, groups int) string {
	reach := float32(2 / math.Sqrt(float64(in/groups*size*size)))
	pad := (size - 1) / 2
	return b.Node("Conv", []string{x, b.Random(-reach, reach, out, in/groups, size, size), b.Random(-0.2, 0.2, out)},
		ot.Ints("strides", stride, stride), ot.Ints("pads", pad, pad, pad, pad), ot.Int("group", groups))
}

func (b builder) norm(x string, channels int) string {
	return b.Node("BatchNormalization", []string{
		x, b.Random(0.5, 1.5, channels), b.Random(-0.3, 0.3, channels), b.Random(-0.3, 0.3, channels), b.Random(0.5, 2, channels),
	}, ot.Float("epsilon", 0.1), ot.Float("momentum", 0.9))
}

func (b builder) prelu(x string, channels int) string {
	return b.Apply("PRelu", x, b.Random(-0.2, 0.6, channels, 1, 1))
}

func (b builder) scalar(v float32) string { return b.Floats(nil, v) }

// design is a small network, and the values that it takes for black and white.
type design struct {
	channels     int
	black, white float32
	build        func(b builder) string
}

func (d design) file() []byte {
	b := builder{ot.New(1, d.channels, side, side)}
	return b.File(d.build(b))
}

var designs = map[string]design{
	"mobilefacenet": {3, -1, 1, func(b builder) string {
		x := b.prelu(b.conv("input", 3, 8, 3, 2, 1), 8)
		x = b.prelu(b.conv(x, 8, 8, 3, 1, 4), 8)
		y := b.Apply("Clip", b.Apply("Mul", b.scalar(9), b.conv(x, 8, 12, 1, 1, 1)), b.scalar(0), b.scalar(6))
		x = b.Apply("Add", x, b.conv(b.conv(y, 12, 12, 3, 1, 12), 12, 8, 1, 1, 1))
		x = b.Node("Conv", []string{x, b.Random(-0.1, 0.1, 8, 1, 8, 8)}, ot.Int("group", 8))
		batch := b.Apply("Gather", b.Apply("Shape", x), b.Tensor(nil, ot.Number(2, 7), ot.Number(7, 0)))
		x = b.Apply("Reshape", x, b.Node("Concat", []string{b.Apply("Unsqueeze", batch, b.List(0)), b.List(-1)}, ot.Int("axis", 0)))
		return b.norm(b.Apply("MatMul", x, b.Random(-1, 1, 8, 16)), 16)
	}},
	"resnet": {3, -1, 1, func(b builder) string {
		x := b.prelu(b.conv("input", 3, 6, 3, 1, 1), 6)
		y := b.conv(b.prelu(b.conv(b.norm(x, 6), 6, 8, 3, 1, 1), 8), 8, 8, 3, 2, 1)
		x = b.Apply("Add", y, b.norm(b.conv(x, 6, 8, 1, 2, 1), 8))
		x = b.Apply("Add", b.conv(b.norm(x, 8), 8, 8, 3, 1, 1), x)
		x = b.Apply("Flatten", b.norm(x, 8))
		return b.Node("Gemm", []string{x, b.Random(-0.1, 0.1, 16, 512), b.Random(-1, 1, 16)},
			ot.Int("transB", 1), ot.Float("alpha", 0.5), ot.Float("beta", 2))
	}},
	"sface": {3, 0, 255, func(b builder) string {
		x := b.Apply("Mul", b.Apply("Sub", b.Apply("Identity", "input"), b.scalar(127.5)), b.scalar(1.0/128))
		x = b.norm(b.conv(x, 3, 4, 3, 2, 1), 4)
		x = b.Apply("PRelu", x, b.Apply("Reshape", b.Random(0, 0.5, 4), b.List(1, -1, 1, 1)))
		x = b.Apply("Flatten", b.Apply("Dropout", b.norm(x, 4)))
		return b.norm(b.Apply("Gemm", x, b.Random(-0.1, 0.1, 256, 16), b.Random(-1, 1, 1, 16)), 16)
	}},
	"colours, pools and unit length": {3, 0, 1, func(b builder) string {
		x := b.Apply("Div", b.Apply("Sub", "input", b.Random(0.4, 0.5, 1, 3, 1, 1)), b.Random(0.2, 0.3, 3, 1, 1))
		x = b.Apply("Relu", b.conv(x, 3, 6, 3, 1, 3))
		x = b.Node("MaxPool", []string{x}, ot.Ints("kernel_shape", 3, 3), ot.Ints("strides", 2, 2), ot.String("auto_pad", "SAME_UPPER"))
		x = b.Node("LeakyRelu", []string{b.conv(x, 6, 18, 3, 1, 2)}, ot.Float("alpha", 0.3))
		x = b.Node("AveragePool", []string{x}, ot.Ints("kernel_shape", 2, 3), ot.Ints("pads", 1, 0, 0, 2), ot.Int("count_include_pad", 1))
		x = b.Apply("Squeeze", b.Apply("GlobalAveragePool", b.Apply("Tanh", x)), b.List(-1, 2))
		length := b.Apply("Clip", b.Node("ReduceL2", []string{x}, ot.Ints("axes", 1)), b.scalar(1e-12))
		return b.Apply("Div", x, b.Apply("Expand", length, b.Apply("Shape", x)))
	}},
	"values read twice": {1, -1, 1, func(b builder) string {
		x := b.Node("Conv", []string{"input", b.Random(-1, 1, 16, 1, 2, 4)}, ot.Ints("strides", 3, 3), ot.String("auto_pad", "SAME_LOWER"))
		x = b.Apply("Add", b.Apply("Relu", b.Apply("Identity", x)), b.norm(x, 16))
		x = b.Apply("Add", b.Apply("Relu", b.Apply("Add", x, x)), b.Random(-1, 1, 16, 1, 1))
		return b.Apply("GlobalAveragePool", x)
	}},
}

// pattern is the brightness of a test picture's i-th pixel.
func pattern(i int) float32 { return float32(i*i%61) / 60 }

func run(e *near.Embedder) []float32 {
	w := e.NewWorkspace()
	for i := range w.Input().Data {
		w.Input().Data[i] = pattern(i)
	}
	return w.Run()
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+float64(a[i]*b[i]), aa+float64(a[i]*a[i]), bb+float64(b[i]*b[i])
	}
	return ab / math.Sqrt(aa*bb)
}

// answersFile holds ONNX Runtime's output for each design. TestAnswersAreONNXRuntimes checks it.
const answersFile = "testdata/answers.json"

func readAnswers(t *testing.T) (answers map[string][]float32) {
	t.Helper()
	data, err := os.ReadFile(answersFile)
	if err = errors.Join(err, json.Unmarshal(data, &answers)); err != nil {
		t.Fatal(err)
	}
	return answers
}

func TestDesignsGiveTheKnownAnswers(t *testing.T) {
	answers := readAnswers(t)
	for name, d := range designs {
		e, err := onnx.Compile(d.file())
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := run(e); len(got) != len(answers[name]) || !(cosine(got, answers[name]) > 0.999999) {
			t.Errorf("%s: got %v, want %v", name, got, answers[name])
		}
	}
}

func TestUnsupportedGraphsAreRefusedByName(t *testing.T) {
	conv := func(attributes ...ot.Field) func(builder) string {
		return func(b builder) string {
			return b.Node("Conv", []string{"input", b.Random(-1, 1, 16, 3, 3, 3)}, attributes...)
		}
	}
	weights := func(dims []int, fields ...ot.Field) func(builder) string {
		return func(b builder) string { return b.Apply("Conv", "input", b.Tensor(dims, fields...)) }
	}
	for want, build := range map[string]func(b builder) string{
		`the operator "Erf", the operator "Softmax"`: func(b builder) string { return b.Apply("Softmax", b.Apply("Erf", "input")) },
		`the operator "com.example.Conv"`:            conv(ot.Text(7, "com.example")),
		`the attribute "gain" of Conv`:               conv(ot.Int("gain", 2)),
		"dilations = [2 2]":                          conv(ot.Ints("dilations", 2, 2)),
		"strides = [1 2]":                            conv(ot.Ints("strides", 1, 2)),
		`auto_pad = "WRAP"`:                          conv(ot.String("auto_pad", "WRAP")),
		"do not fit together":                        conv(ot.Int("group", 2)),
		"no face embedder: its output is 14×14×16":   conv(),
		"in other files":                             weights([]int{16, 3, 16, 16}, ot.Number(2, 1), ot.Number(14, 1)),
		"element type 10":                            weights([]int{16, 3, 16, 16}, ot.Number(2, 10)),
		"does not hold the 12288 values":             weights([]int{16, 3, 16, 16}, ot.Number(2, 1), ot.Text(9, "four")),
		"outside the limit":                          weights([]int{1 << 30, 1 << 30, 16, 16}, ot.Number(2, 1)),
		"min = 0 with max = 5":                       func(b builder) string { return b.Apply("Clip", "input", b.scalar(0), b.scalar(5)) },
		"one for each channel":                       func(b builder) string { return b.Apply("Add", "input", b.Random(0, 1, side)) },
		"a computed tensor and a constant":           func(b builder) string { return b.Apply("Mul", "input", "input") },
		"turning [1 3 16 16] into [3 256]":           func(b builder) string { return b.Apply("Reshape", "input", b.List(3, -1)) },
		"is not computed before it":                  func(b builder) string { return b.Apply("Relu", "later") },
		"no vector computed from the picture":        func(b builder) string { return b.Random(0, 1, 1, 16) },
		"not finite":                                 func(b builder) string { return b.Apply("Div", conv()(b), b.scalar(0)) },
		"ceil_mode = [1]": func(b builder) string {
			return b.Node("MaxPool", []string{"input"}, ot.Ints("kernel_shape", 2, 2), ot.Int("ceil_mode", 1))
		},
		"count_include_pad = 0": func(b builder) string {
			return b.Node("AveragePool", []string{"input"}, ot.Ints("kernel_shape", 2, 2), ot.Ints("pads", 1, 1, 1, 1))
		},
	} {
		if _, err := onnx.Compile(design{channels: 3, build: build}.file()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBadFilesAreNamedWithTheCause(t *testing.T) {
	for want, data := range map[string][]byte{
		"is empty":            nil,
		"not an ONNX file":    []byte("version https://git-lfs.github.com/spec/v1\n"),
		"2 outputs":           ot.New(1, 3, side, side).File("input", "input"),
		"3 channels first":    ot.New(1, 112, 112, 3).File("input"),
		"batch of pictures":   ot.New(1, 784).File("input"),
		"640 pixels across":   ot.New(1, 3, 640, 640).File("input"),
		"the file is damaged": slices.Concat(ot.Number(1, 7), ot.Message(7, ot.Field{0x0a, 0x7f})),
	} {
		path := filepath.Join(t.TempDir(), "net.onnx")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := onnx.Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryCutIsReported(t *testing.T) {
	data := designs["values read twice"].file()
	for length := 2; length < len(data); length++ {
		if _, err := onnx.Compile(data[:length]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("%d of %d bytes: %v", length, len(data), err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, name := range []string{"mobilefacenet", "colours, pools and unit length", "values read twice"} {
		f.Add(designs[name].file())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if e, err := onnx.Compile(data); err == nil && e.Work() < 1e7 && len(run(e)) != e.Length() {
			t.Error("the embedding has the wrong length")
		}
	})
}
