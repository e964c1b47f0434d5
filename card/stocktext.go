package card

import "regexp"

// What frameworks and their templates write where the publisher gives no text: Google's ADK, CrewAI, FastA2A and the SDKs' samples.
var (
	stockNames = stockText(`(?:(?:my|root|new|default|unnamed|untitled|test|example|sample|hello[ _-]?world)[ _-]?)?(?:(?:a2a|adk|ai)[ _-]?)?(?:agent|crew)`)

	stockDescriptions = stockText(`an? (?:(?:adk|a2a|ai|llm-based|custom|(?:sequential|parallel|loop|graph-based) workflow) )?agent` +
		`|an ai agent exposed as an a2a agent|just a hello world agent|a helpful assistant(?: for user questions)?` +
		`|a crew of \d+ agents?(?:: .*)?|tool: \w+|(?:agent )?description|todo`)

	stockSkillNames = stockText(`(?:\w+: )?(?:model|workflow|custom|sub-agents)`)
)

// maxStockTextBytes keeps the patterns off ordinary descriptions.
const maxStockTextBytes = 64

func stockText(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(?i:` + pattern + `)\.?$`)
}

func (r *reader) checkStockText(at *node, text string, stock *regexp.Regexp) {
	if at.present() && len(text) <= maxStockTextBytes && stock.MatchString(text) {
		r.add(codeDefaultText, at, "%s is a framework's default text, so nobody will find this agent by it.", quoted(text))
	}
}
