package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

// ListQuery asks for one page of the listings that meet a filter.
type ListQuery struct {
	Filter search.Filter
	// Audience is nil to see everything. Otherwise it holds search.Public and the viewer's groups.
	Audience search.Clause
	After    int64
	Limit    int
}

// isSimple reports whether the total is kept ready. Any other is counted, at a cost that grows with the matches.
func (q ListQuery) isSimple() bool {
	isOneTerm := len(q.Filter) == 1 && len(q.Filter[0]) == 1
	return len(q.Filter) == 0 || isOneTerm
}

// ListPage is one page of listings, in order of registration.
type ListPage[T any] struct {
	Items []T
	Total int
	// Next is the After of the next page, or 0 on the last.
	Next int64
}

// pageItems says what a page holds of each agent: its id and some bytes.
type pageItems struct{ columns, joins string }

var (
	summaryItems = pageItems{columns: `'', (SELECT summary FROM listings WHERE agent = page.agent)`}
	// Postgres knows a card's size without reading it, and sends no card that the page has no room for.
	cardItems = pageItems{
		columns: fmt.Sprintf(`coalesce(served.id, ''), CASE WHEN %s >= %d THEN '' ELSE served.body END`,
			sumOfEarlier("octet_length(served.body)", "page.agent"), PageBytes),
		joins: `LEFT JOIN LATERAL (SELECT a.id, ` + servedBody + ` AS body FROM agents a JOIN versions v ON v.agent = a.seq AND v.number = a.accepted_version
			WHERE a.seq = page.agent LIMIT 1) served ON true`,
	}
)

// sumOfEarlier adds up a size over the rows before this one.
func sumOfEarlier(size, order string) string {
	return `coalesce(sum(` + size + `) OVER (ORDER BY ` + order + ` ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)`
}

// PageBytes ends a page early: once its cards, or other items, come to this size, it takes no more.
const PageBytes = 2 << 20

// List reads a page of summaries and its exact total through the term index.
func (s *Store) List(ctx context.Context, query ListQuery) (ListPage[[]byte], error) {
	return listPage(ctx, s, query, summaryItems, func(_ string, summary []byte) []byte { return summary })
}

// ListCards is List for the cards' own bytes.
func (s *Store) ListCards(ctx context.Context, query ListQuery) (ListPage[wire.ListedCard], error) {
	return listPage(ctx, s, query, cardItems, func(id string, body []byte) wire.ListedCard { return wire.ListedCard{ID: id, Body: body} })
}

func listPage[T any](ctx context.Context, s *Store, query ListQuery, items pageItems, item func(id string, data []byte) T) (ListPage[T], error) {
	var (
		page      = ListPage[T]{Items: []T{}}
		seq, last int64
		id        string
		data      []byte
		size      int
	)
	err := s.runList(ctx, query, items, func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&page.Total, &seq, &id, &data}, func() error {
			switch {
			case data == nil: // the one row of an empty page
			case len(page.Items) == query.Limit || size >= PageBytes:
				page.Next = last
			default:
				page.Items = append(page.Items, item(id, data))
				last = seq
				size += len(data)
			}
			return nil
		})
		return err
	})
	return page, err
}

// countingPlan has a list planned for its own terms, as the best order depends on how common each is.
// The index gives each term's agents in order, so merging them beats hashing, which spills on long lists.
const countingPlan = `SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('enable_hashjoin', 'off', true),
	set_config('enable_hashagg', 'off', true), set_config('max_parallel_workers_per_gather', '0', true)`

func (s *Store) runList(ctx context.Context, query ListQuery, items pageItems, read func(pgx.Rows) error) error {
	sql, args := query.statement(items)
	if query.isSimple() {
		rows, _ := s.db.Query(ctx, sql, args...) // rows carries the error
		return read(rows)
	}
	if err := s.counting.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.counting.Release(1)
	return s.snapshot(ctx, func(batch *pgx.Batch) {
		batch.Queue(countingPlan)
		batch.Queue(sql, args...).Query(read)
	})
}

// listSQL gathers the arguments of a statement as its text is built. Values never enter the text.
type listSQL struct {
	args  []any
	joins int
}

func (b *listSQL) arg(value any) string {
	b.args = append(b.args, value)
	return fmt.Sprintf("$%d", len(b.args))
}

func (b *listSQL) meets(table string, clause search.Clause) string {
	if len(clause) == 1 {
		return table + `.term = ` + b.arg(string(clause[0]))
	}
	return table + `.term = ANY (` + b.arg(termStrings(clause)) + `)`
}

// maxJoins bounds planning, which grows steeply with the joins. OFFSET makes a further clause a test of each row instead.
const maxJoins = 5

func (b *listSQL) also(clause search.Clause) string {
	sql := `EXISTS (SELECT FROM listing_terms other WHERE other.agent = t.agent AND ` + b.meets("other", clause)
	b.joins++
	if b.joins > maxJoins {
		sql += ` OFFSET 0`
	}
	return sql + `)`
}

// seesPrivate is the condition under which the audience sees the private listing t.
func (b *listSQL) seesPrivate(audience search.Clause) string {
	groups := slices.DeleteFunc(slices.Clone(audience), func(term search.Term) bool { return term == search.Public })
	switch {
	case audience == nil:
		return `true`
	case len(groups) == 0:
		return `false`
	default:
		return b.also(groups)
	}
}

func (q ListQuery) statement(items pageItems) (string, []any) {
	var b listSQL
	source := `listings t WHERE true`
	counted := `'` + string(search.Public) + `'`
	if len(q.Filter) > 0 {
		conditions := []string{b.meets("t", q.Filter[0])}
		for _, clause := range q.Filter[1:] {
			conditions = append(conditions, b.also(clause))
		}
		source = `listing_terms t WHERE ` + strings.Join(conditions, ` AND `)
		counted = `$1`
	}
	seesPrivate := b.seesPrivate(q.Audience)
	selected := `SELECT t.agent FROM `
	if len(q.Filter) > 0 && len(q.Filter[0]) > 1 {
		selected = `SELECT DISTINCT t.agent FROM `
	}
	matches := selected + source + ` AND (NOT t.private OR ` + seesPrivate + `)`
	total := `SELECT count(*) FROM (` + matches + `) matches`
	if q.isSimple() {
		total = `SELECT coalesce((SELECT listings FROM term_counts WHERE term = ` + counted + `), 0) + count(*)
			FROM ` + source + ` AND t.private AND ` + seesPrivate
	}
	// With the limit in the text, Postgres settles on one plan and stops planning each call.
	sql := `SELECT total.n, coalesce(page.agent, 0), ` + items.columns + `
		FROM (` + total + `) total (n)
		LEFT JOIN (` + matches + ` AND t.agent > ` + b.arg(q.After) + fmt.Sprintf(` ORDER BY t.agent LIMIT %d) page ON true`, q.Limit+1) + `
		` + items.joins + `
		ORDER BY page.agent`
	return sql, b.args
}
