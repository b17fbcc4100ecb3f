package readers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets"
)

// adviceCase is a dataset whose error or note offers an answer, and the graph that following it must give.
type adviceCase struct {
	// condition is the text of the answer's advice.If.
	condition string
	dataset   string
	files     files
	// open replaces an open value, as in {"COLUMN", "2"}, each once and in order.
	open []string
	// want is what show gives, or else factsOf.
	want string
	show func(*datasets.Dataset) string
	// tables are the attributes and similarities, as spellTable writes them.
	tables string
}

// adviceCases has a case for each answer. The tests of each reader add theirs with followed.
var adviceCases []adviceCase

func followed(cases ...adviceCase) bool {
	adviceCases = append(adviceCases, cases...)
	return true
}

// factsOf writes the edges, and then the negatives, labels and external pairs where there are some.
func factsOf(d *datasets.Dataset) string {
	facts := edgesOf(d)
	if d.Negatives.Len() > 0 {
		facts += " | not " + spelled(d, d.Negatives, func(int) string { return "" })
	}
	if d.Labels.Len() > 0 {
		facts += " | " + examplesIn(d, d.Labels)
	}
	for _, set := range d.External {
		facts += " | " + examplesIn(d, set.Examples)
	}
	return facts
}

var setFlag = regexp.MustCompile(`--set (?:'([^']*)'|([^ )]+))`)

// flagsOf reads the flags of an answer as a user would copy them.
func (c adviceCase) flagsOf(t *testing.T, message string) (sets []string) {
	_, answer, found := strings.Cut(message, "if "+c.condition+", set ")
	if !found {
		t.Fatalf("the answer is not offered in: %s", message)
	}
	answer, _, _ = strings.Cut(answer, "\n")
	answer = answer[strings.Index(answer, "(--set"):]
	for i := 0; i < len(c.open); i += 2 {
		answer = strings.Replace(answer, c.open[i], c.open[i+1], 1)
	}
	for _, flag := range setFlag.FindAllStringSubmatch(answer, -1) {
		sets = append(sets, flag[1]+flag[2])
	}
	return sets
}

func TestAdviceWhenFollowedGivesTheRightGraph(t *testing.T) {
	for _, c := range adviceCases {
		t.Run(c.condition, func(t *testing.T) {
			source := sourceIn(t, c.dataset, c.files)
			d, _, err := loadWithTables(t, source)
			var message string
			switch {
			case err == nil:
				message = strings.Join(d.Summary.Notes, "\n")
			case problem.Is(err):
				message = err.Error()
			default:
				t.Fatal(err)
			}
			dir := filepath.Dir(source.Files()[0].Path)
			source = must(source.With(c.flagsOf(t, message))).Anchor(dir)
			d, tables, err := loadWithTables(t, source)
			if err != nil {
				t.Fatalf("following\n%s\ngives\n%v", message, err)
			}
			show := c.show
			if show == nil {
				show = factsOf
			}
			expect(t, message, show(d), c.want)
			expect(t, "tables", tables, c.tables)
		})
	}
}

// inspectSources visits the syntax of all code under registry/datasets, without its tests.
func inspectSources(t *testing.T, visit func(place string, node ast.Node)) {
	set := token.NewFileSet()
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(set, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			visit(set.Position(node.Pos()).String(), node)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoAdviceGoesUntested(t *testing.T) {
	tested, seen := map[string]bool{}, map[string]bool{}
	for _, c := range adviceCases {
		tested[c.condition] = true
	}
	inspectSources(t, func(place string, node ast.Node) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall || types.ExprString(call.Fun) != "advice.If" {
			return
		}
		condition, err := strconv.Unquote(types.ExprString(call.Args[0]))
		switch {
		case err != nil || seen[condition]:
			t.Errorf("%s: the condition must be a literal that no other answer has", place)
		case !tested[condition]:
			t.Errorf("%s: no adviceCase follows the answer %q", place, condition)
		}
		seen[condition] = true
	})
}

// plainAdvice matches a text that tells the user to set a key.
var plainAdvice = regexp.MustCompile("(?i)set `|`[a-z_]+: ")

func TestAdviceIsNeverPlainText(t *testing.T) {
	beside := map[ast.Node]bool{} // the texts of a message that has answers
	inspectSources(t, func(place string, node ast.Node) {
		if call, isCall := node.(*ast.CallExpr); isCall && strings.HasSuffix(types.ExprString(call.Fun), ".Ask") {
			for inner := range ast.Preorder(call) {
				beside[inner] = true
			}
		}
		text, isLiteral := node.(*ast.BasicLit)
		if isLiteral && !beside[node] && plainAdvice.MatchString(text.Value) && !strings.Contains(place, "advice.go") {
			t.Errorf("%s: give this advice as an answer of Ask or Advise, so that it is tested", place)
		}
	})
}
