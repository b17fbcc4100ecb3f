package formats

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// role is what a column is for.
type role int

const (
	head role = iota
	relation
	tail
	weight
	when
	label
	headType
	tailType
	headName
	tailName
	negated
	document
	headSource
	tailSource
	nodeID
	nodeName
	nodeTypes
	nodeSource
	numRoles
)

var (
	edgeRoles = []role{
		head, relation, tail, weight, when, label, headType, tailType, headName, tailName, negated, document,
	}
	nodeRoles = []role{nodeID, nodeName, nodeTypes}
)

func (r role) String() string {
	return [...]string{
		"head", "relation", "tail", "weight", "time", "label", "head_type", "tail_type", "head_name", "tail_name",
		"negated", "document", "head_source", "tail_source", "id", "name", "types", "source",
	}[r]
}

// of is the column that the spec gives a role.
func (c Columns) of(r role) Column {
	return [numRoles]Column{
		head: c.Head, relation: c.Relation, tail: c.Tail, weight: c.Weight, when: c.Time, label: c.Label,
		headType: c.HeadType, tailType: c.TailType, headName: c.HeadName, tailName: c.TailName, document: c.Document,
		nodeID: c.ID, nodeName: c.Name, nodeTypes: c.Types,
	}[r]
}

const (
	headWords   = "head subject source src from node1 entity1 subj startnode x h s u"
	tailWords   = "tail object target dst dest destination to node2 entity2 obj endnode y t o v"
	sourceWords = "source namespace vocabulary database"
	// An end's column may be "source id", "source" or "source name", and the first is the best.
	endSuffixes = "index id cui curie node entity - name label"
)

// synonyms are the usual names of each role's column, plain, the likeliest first.
var synonyms = [numRoles][]string{
	head: append(compounds(headWords, endSuffixes), "id1", "startid"),
	tail: append(compounds(tailWords, endSuffixes), "id2", "endid"),
	relation: append(compounds("predicate edgelabel relation metaedge relationship rel", "- type name id label"),
		strings.Fields("edgetype edge interaction interactiontype linktype type pred r p")...),
	weight:     strings.Fields("weight edgeweight count score combinedscore confidence frequency mentions w"),
	when:       strings.Fields("time timestamp date datetime year"),
	label:      strings.Fields("label class truth"),
	headType:   compounds(headWords, "type types kind category semtype"),
	tailType:   compounds(tailWords, "type types kind category semtype"),
	headName:   compounds(headWords, "name label"),
	tailName:   compounds(tailWords, "name label"),
	headSource: compounds(headWords, sourceWords),
	tailSource: compounds(tailWords, sourceWords),
	nodeSource: compounds("node id", sourceWords),
	negated:    {"negated"},
	nodeID:     strings.Fields("id nodeindex nodeid node identifier entityid entity cui curie idid"),
	nodeName:   strings.Fields("name nodename entityname label title symbol"),
	nodeTypes: strings.Fields("types type kind category categories nodetype nodetypes entitytype semtype semantictype " +
		"class labels"),
}

// compounds joins each word with each suffix; "-" is no suffix.
func compounds(words, suffixes string) (all []string) {
	for word := range strings.FieldsSeq(words) {
		for suffix := range strings.FieldsSeq(suffixes) {
			all = append(all, word+strings.TrimPrefix(suffix, "-"))
		}
	}
	return all
}

// plain is a column's name without letter case, blanks and punctuation.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// entityKinds has the words for each kind of node, and anyEntity those that leave the kind open.
var entityKinds = []string{
	"drug drugbank compound chemical medication metabolite", "gene protein enzyme receptor tf mirna lncrna circrna",
	"disease indication ind phenotype symptom sideeffect adverseevent", "pathway", "variant", "microbe", "paper", "user",
	"item",
}

const anyEntity = "target ligand concept entity node vertex interactor bait prey"

// The positions in entityKinds that have a meaning of their own.
const drugs, genes = 0, 1

// kindOf is the position of a word in entityKinds, or -1.
func kindOf(word string) int {
	return slices.IndexFunc(entityKinds, func(words string) bool { return slices.Contains(strings.Fields(words), word) })
}

// areTwoKinds reports whether two words of entityKinds or anyEntity cannot mean the same kind of node.
func areTwoKinds(one, other string) bool {
	a, b := kindOf(one), kindOf(other)
	return a >= 0 && b >= 0 && a != b || a == drugs && other == "target" || b == drugs && one == "target"
}

// isOneKind reports whether two such words say that they mean the same kind.
func isOneKind(one, other string) bool {
	return one != "" && one == other || kindOf(one) >= 0 && kindOf(one) == kindOf(other)
}

// neo4jColumn matches the headers of Neo4j's import, such as personId:ID(Person), :LABEL and score:float.
var neo4jColumn = regexp.MustCompile(
	`^(.*):(ID|START_ID|END_ID|TYPE|LABEL|string|int|long|float|double|boolean|date)(?:\((.*)\))?$`)

// neo4jEnd matches those that no row would hold.
var neo4jEnd = regexp.MustCompile(`^\w*:(START_)?ID(\(.*\))?$`)

// neo4jName is the plain name that such a header stands for.
func neo4jName(cell string) string {
	switch match := neo4jColumn.FindStringSubmatch(cell); {
	case match == nil:
		return plain(cell)
	case match[2] == "LABEL":
		return "labels"
	case match[2] == strings.ToUpper(match[2]):
		return plain(match[2])
	default:
		return plain(match[1])
	}
}

// entityColumn matches the plain names of columns that are called after what they hold, such as "drug id".
var entityColumn = regexp.MustCompile(`^(` +
	strings.ReplaceAll(strings.Join(entityKinds, " ")+" "+anyEntity, " ", "|") + `)` +
	`(?:[12abs]|(id|cui)[12ab]?|(?:name|symbol)[12ab]?|[12ab](id|cui)|[12ab](?:name|symbol))?$`)

// isIndexName reports whether a plain name is that of a column which only numbers the rows.
func isIndexName(name string) bool {
	return slices.Contains([]string{"", "index", "idx", "unnamed0", "row", "rowid", "no", "id", "edgeid"}, name)
}

// roleOf is the first of some roles that a plain name stands for.
func roleOf(name string, roles []role) (role, bool) {
	for _, r := range roles {
		if slices.Contains(synonyms[r], name) {
			return r, true
		}
	}
	return 0, false
}
