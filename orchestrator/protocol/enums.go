package protocol

// Task is the question that an experiment asks.
type Task string

// The tasks.
const (
	Classify Task = "classify"
	Rank     Task = "rank"
	Denoise  Task = "denoise"
)

// SplitKind says what is held out together. Each kind has a splitter.
type SplitKind string

// The kinds of split.
const (
	Random   SplitKind = "random"
	Given    SplitKind = "given"
	KFold    SplitKind = "kfold"
	ColdHead SplitKind = "cold-head"
	ColdTail SplitKind = "cold-tail"
	ColdBoth SplitKind = "cold-both"
	Time     SplitKind = "time"
	// Inductive holds out nodes with all their edges, and gives them some back for the test.
	Inductive SplitKind = "inductive"
)

// GraphMode says which training positives are edges of the graph, and which are a learner's rows.
type GraphMode string

// The graph modes.
const (
	Auto              GraphMode = "auto"
	Rotate            GraphMode = "rotate"
	TrainGraph        GraphMode = "train"
	Disjoint          GraphMode = "disjoint"
	WithoutExamples   GraphMode = "without-examples"
	ExamplesFromValid GraphMode = "examples-from-valid"
)

// NegativeKind says where negatives come from.
type NegativeKind string

// The kinds of negatives.
const (
	TypedNegatives   NegativeKind = "typed"
	AnyNegatives     NegativeKind = "any"
	CorruptNegatives NegativeKind = "corrupt"
	DegreeNegatives  NegativeKind = "degree"
	GivenNegatives   NegativeKind = "given"
)

// Candidates are the nodes that may stand at the sought end of a query.
type Candidates string

// The sets of candidates.
const (
	AllCandidates   Candidates = "all"
	TypedCandidates Candidates = "typed"
)

// Side is the end of a test triple that a rank seeks.
type Side string

// The sides.
const (
	BothSides Side = "both"
	HeadSide  Side = "head"
	TailSide  Side = "tail"
)

// NoiseKind says how the ends of made false edges are drawn.
type NoiseKind string

// The kinds of noise.
const (
	DegreeNoise  NoiseKind = "degree"
	UniformNoise NoiseKind = "uniform"
)

// Unlabelled is what the graph holds beside the training edges, for the task denoise.
type Unlabelled string

// The choices of unlabelled edges.
const (
	AllEdges      Unlabelled = "all"
	UntestedEdges Unlabelled = "untested"
	NoEdges       Unlabelled = "none"
)

// Unit is what a split holds out as a whole. Test rows of one unit are not independent of each other.
type Unit string

// The units.
const (
	PairUnit Unit = "pair"
	HeadUnit Unit = "head"
	TailUnit Unit = "tail"
	// NodeUnit is a node at either end.
	NodeUnit     Unit = "node"
	MomentUnit   Unit = "moment"
	DocumentUnit Unit = "document"
	// UnknownUnit is that of a split that someone else made.
	UnknownUnit Unit = "unknown"
)

// IsCold reports whether a split holds out all positives of some nodes.
func (k SplitKind) IsCold() bool { return k == ColdHead || k == ColdTail || k == ColdBoth }
