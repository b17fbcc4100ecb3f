"""A graph neural network of PyTorch Geometric, which starts from what is known about the nodes."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch_geometric.nn import GraphSAGE

import linklab

HIDDEN_SHARE = 0.3


@dataclass
class Sage(linklab.Extractor):
    """GraphSAGE on the nodes' attributes and similarities, with a bilinear score for each relation."""

    uses = linklab.Uses(seed=True, tables=True)
    needs_tables = True
    resumable = True

    dim: int = linklab.param(64, "The size of a node's state.", minimum=1, search=[32, 64, 128])
    layers: int = linklab.param(2, "Rounds of messages.", minimum=1, search=[1, 2, 3])
    steps: int = linklab.param(200, "Steps of training, each on the whole graph.", minimum=1)
    lr: float = linklab.param(
        0.005, "Adam's learning rate.", exclusiveMinimum=0, search={"min": 0.001, "max": 0.03, "log": True}
    )

    def fit(self, fit: linklab.ExtractorFit) -> None:
        torch.manual_seed(fit.seed)
        device = "cuda" if torch.cuda.is_available() else "cpu"
        inputs, edges = inputs_of(fit).to(device), as_rows(fit.graph.edges).to(device)
        network = GraphSAGE(inputs.shape[1], self.dim, self.layers).to(device)
        relations = torch.nn.Embedding(len(fit.graph.relations), self.dim).to(device)
        optimizer = torch.optim.Adam([*network.parameters(), *relations.parameters()], self.lr)
        for step in fit.steps(self.steps, network, relations, optimizer):
            # A link that is to be predicted carries no message, as a test link will not.
            hidden = torch.rand(len(edges), device=device) < HIDDEN_SHARE
            states, true = network(inputs, both_ways(edges[~hidden])), edges[hidden]
            false = true.clone()
            false[:, 2 * (step % 2)] = like_ends(edges, true[:, 1], 2 * (step % 2))
            margins = torch.cat(
                [scores_of(states, relations.weight, true), -scores_of(states, relations.weight, false)]
            )
            loss = torch.nn.functional.softplus(-margins).sum() / max(len(margins), 1)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            fit.metric("loss", step, loss.item())
            fit.progress(step + 1, self.steps)
        with torch.no_grad():
            fit.files.save("states", network(inputs, both_ways(edges)).cpu().numpy())
            fit.files.save("relations", relations.weight.cpu().numpy())

    def score(self, query: linklab.Query) -> ArrayLike:
        states, relations, pairs = query.files.load("states"), query.files.load("relations"), query.pairs
        return np.asarray((states[pairs.head] * relations[pairs.relation] * states[pairs.tail]).sum(axis=1))


def inputs_of(fit: linklab.ExtractorFit) -> torch.Tensor:
    """All tables side by side, with each column standardised. What a node lacks is 0."""
    nodes, columns = np.arange(fit.graph.num_nodes), []
    for _, table in sorted(fit.tables.items()):
        if isinstance(table, linklab.Attributes):
            values = table.of(nodes)
        elif isinstance(table, linklab.Similarity):
            values = np.where(table.rows_of(nodes)[:, None] < 0, np.nan, table.between(nodes, table.nodes))
        known = np.ma.masked_invalid(values)
        columns.append(((known - known.mean(axis=0)) / known.std(axis=0)).filled(0))
    return torch.tensor(np.hstack(columns), dtype=torch.float32)


def as_rows(pairs: linklab.Pairs) -> torch.Tensor:
    return torch.from_numpy(np.stack([pairs.head, pairs.relation, pairs.tail], axis=1, dtype=np.int64))


def both_ways(edges: torch.Tensor) -> torch.Tensor:
    return torch.cat([edges[:, [0, 2]], edges[:, [2, 0]]]).T


def like_ends(edges: torch.Tensor, relations: torch.Tensor, end: int) -> torch.Tensor:
    """For each of some relations, that end of a random one of its edges, which are sorted by relation."""
    column = edges[:, 1].contiguous()
    first, last = (torch.searchsorted(column, relations.contiguous(), right=right) for right in (False, True))
    return edges[first + torch.randint_like(first, 1 << 40) % (last - first), end]


def scores_of(states: torch.Tensor, relations: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return (states[rows[:, 0]] * relations[rows[:, 1]] * states[rows[:, 2]]).sum(dim=1)


if __name__ == "__main__":
    linklab.serve(Sage)
