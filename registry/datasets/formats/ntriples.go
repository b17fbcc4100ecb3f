package formats

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/graph/formats/rdf"
)

func isNTriples(_ context.Context, f *File, lines []string) bool {
	name := strings.TrimSuffix(f.Name(), ".gz")
	if strings.HasSuffix(name, ".nt") || strings.HasSuffix(name, ".nq") {
		return true
	}
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line[0] != '#' {
			_, _, err := parseStatement(line)
			return err == nil
		}
	}
	return false
}

// parseStatement gives the subject, the predicate and the object, without brackets and escapes.
func parseStatement(line string) (terms [3]string, literal bool, err error) {
	defer func() {
		// The library panics on some escapes that its grammar lets through.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	statement, err := rdf.ParseNQuad(line)
	if err != nil {
		return terms, false, err
	}
	for i, term := range []rdf.Term{statement.Subject, statement.Predicate, statement.Object} {
		text, _, kind, err := term.Parts()
		terms[i], literal = text, kind == rdf.Literal
		if err != nil || text == "" && !literal {
			return terms, false, errors.Join(err, errors.New("a term is empty or malformed"))
		}
		if kind == rdf.Blank {
			terms[i] = term.Value
		}
	}
	return terms, literal, nil
}

// statements visits the lines that hold some text.
func (f *File) statements(
	ctx context.Context, text string, visit func(line int, terms [3]string, literal bool) error,
) error {
	return f.Lines(ctx, func(number int, line string) error {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || !strings.Contains(line, text) {
			return nil
		}
		terms, literal, err := parseStatement(line)
		if err != nil {
			return f.Problem(number,
				"is not an N-Triples statement, such as `<http://a> <http://b> <http://c> .` (%.100v); correct or delete it", err)
		}
		return visit(number, terms, literal)
	})
}

// readNTriples reads N-Triples and N-Quads. A literal is no node, and a quad's graph is not used.
func readNTriples(ctx context.Context, f *File, visit func(*Edge) error) error {
	f.Description = "N-Triples, with rdfs:label as names"
	e, literals := newEdge(), 0
	err := f.statements(ctx, "", func(line int, terms [3]string, literal bool) error {
		if literal {
			literals++
			return nil
		}
		e.Line, e.Head.ID, e.Relation, e.Tail.ID = line, terms[0], terms[1], terms[2]
		return visit(e)
	})
	f.noteCount(literals, "statements about a literal, which are no edges")
	return err
}

func readNTriplesNames(ctx context.Context, f *File, visit func(Node) error) error {
	return f.statements(ctx, "label>", func(_ int, terms [3]string, literal bool) error {
		if !literal || !strings.HasSuffix(terms[1], "label") {
			return nil
		}
		return visit(Node{ID: terms[0], Name: terms[2]})
	})
}
