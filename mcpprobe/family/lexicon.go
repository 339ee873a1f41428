package family

import (
	"strings"
	"sync"
)

// kind is the set of parts that a word can play in a tool's name.
type kind uint8

const (
	verb       kind = 1 << iota // only ever says what is done
	nounOrVerb                  // says what is done unless the name has another verb
	activity                    // a verb that can name a family, and then stays singular
	filler                      // says nothing about the subject
	link                        // a preposition
	container                   // says where the subject lives, if another noun follows
	vague                       // a noun too general to be what two tools have in common
)

const (
	verbs = `get list create update delete add remove set read write edit put patch retrieve fetch describe show find
		manage modify insert upsert append replace rename move duplicate enable disable toggle start stop restart cancel
		retry rerun resume pause approve unapprove reject deny accept dismiss confirm resolve unresolve reopen assign
		unassign publish unpublish protect unprotect validate verify generate execute exec download send submit apply take
		handle inspect analyze analyse convert restore reset clear purge erase destroy wait save load make do perform
		unarchive unlock unlink unstar unpin subscribe unsubscribe attach detach install uninstall register revoke
		promote reorder respond calculate simulate reveal ask give tell put refresh initialize init ensure hide
		获取 创建 删除 更新 查询 列表 列出 添加 修改 设置 取得 作成 削除 一覧 追加`
	nounsOrVerbs = `run merge pull push post query check open close mark trigger play fork clone copy transfer review
		request sync upload import export archive lock link star pin watch view count test schedule deploy release comment
		reply invite share grant scan track record capture select drop rebase revert compare lookup change use`
	activities = `search scrape crawl extract parse translate render browse evaluate emulate navigate`
	fillers    = `a an the all my me our your its their this that these those it is are be as or and not no if then when
		can will may must should only also any each every one more single multiple many bulk batch new current latest
		recent specific existing given available default global public pending active raw full simple mcp tool tools
		returns return gets lists creates updates deletes retrieves using used via which you optionally optional has have async`
	links      = `of for to from in into on onto at by with without within under about between`
	containers = `project group organization repository workspace team account tenant user api`
	vagues     = `id iid uid uuid name info information detail data status type value item result content metadata
		property option setting number text object state summary`

	// Each pair is a common short form and the word that it stands for.
	abbreviations = `repo repository org organization dir directory db database env environment config configuration
		doc document msg message app application spec specification var variable auth authentication`

	// Each line is a topic, then words that belong to it wherever they appear. Topics only bring together tools that
	// are too few to be a family by their own subject.
	topics = `input: click hover drag drop type press keyboard mouse fill form select scroll tap swipe dialog upload
		navigation: navigate back forward reload tab close wait
		capture: screenshot snapshot screencast video pdf
		search: search
		extraction: scrape extract parse
		scripts: evaluate script javascript
		emulation: emulate resize viewport
		repositories: repository branch commit file blame tree
		pipelines: pipeline workflow job build runner artifact ci
		users: user member whoami self profile
		tables: table column sql schema index migration
		billing: billing invoice cost credit quota
		diagnostics: log console debug health ping`
)

// lexicon is what the grouping knows of the words that tool names use, whatever the server.
type lexicon struct {
	kinds         map[string]kind // by word as written
	abbreviations map[string]string
	topics        map[string]string // by key
}

var english = sync.OnceValue(func() lexicon {
	l := lexicon{kinds: map[string]kind{}, abbreviations: map[string]string{}, topics: map[string]string{}}
	for k, words := range map[kind]string{
		verb: verbs, nounOrVerb: nounsOrVerbs + " " + activities, activity: activities,
		filler: fillers, link: links, container: containers, vague: vagues,
	} {
		for word := range strings.FieldsSeq(words) {
			l.kinds[word] |= k
		}
	}
	pairs := strings.Fields(abbreviations)
	for i := 0; i < len(pairs); i += 2 {
		l.abbreviations[pairs[i]] = singular(pairs[i+1])
	}
	for line := range strings.Lines(topics) {
		topic, words, _ := strings.Cut(strings.TrimSpace(line), ":")
		for word := range strings.FieldsSeq(words) {
			l.topics[singular(word)] = topic
		}
	}
	return l
})

func is(word string, k kind) bool { return english().kinds[word]&k != 0 }
