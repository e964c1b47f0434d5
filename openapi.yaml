openapi: 3.1.0
info:
  title: agentdex
  version: 1.0.0
  summary: A curated registry of A2A agent cards.
  description: >-
    Send a token as `Authorization: Bearer`. The roles are reader, publisher, curator and admin, and each includes
    those before it. An owner's token is for one proven domain and has no role. On a private registry, what is open
    to anyone needs the role reader. Errors are RFC 9457 problems. An unknown parameter or body field is a 400.
    Answers can gain fields. Text from a card is its publisher's, and is not to be trusted.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: /
security:
  - bearer: []
tags:
  - {name: Discovery, description: Find agents and read their cards.}
  - {name: Publishing, description: Register and check cards.}
  - {name: Ownership, description: Prove a domain and manage its agents.}
  - {name: Curation, description: Decide what is listed.}
  - {name: Access, description: Tokens and trusted keys.}
  - {name: Changes, description: Follow the registry.}
  - {name: Operations, description: "Health, metrics and this document."}

paths:
  /v1/search:
    get:
      operationId: search
      tags: [Discovery]
      summary: Search agents
      description: >-
        Ranks the listed agents and counts facets. It reads memory, which follows the database within a second. Role:
        anyone.
      security: [{}, {bearer: []}]
      parameters:
        - name: q
          in: query
          description: Plain words or a whole sentence. Without any, every agent matches.
          schema: {type: string, maxLength: 4096}
        - $ref: "#/components/parameters/tagFilter"
        - $ref: "#/components/parameters/skillFilter"
        - $ref: "#/components/parameters/capabilityFilter"
        - $ref: "#/components/parameters/inputModeFilter"
        - $ref: "#/components/parameters/outputModeFilter"
        - $ref: "#/components/parameters/bindingFilter"
        - $ref: "#/components/parameters/protocolVersionFilter"
        - $ref: "#/components/parameters/authFilter"
        - $ref: "#/components/parameters/extensionFilter"
        - $ref: "#/components/parameters/providerFilter"
        - $ref: "#/components/parameters/domainFilter"
        - $ref: "#/components/parameters/signatureFilter"
        - $ref: "#/components/parameters/versionFilter"
        - $ref: "#/components/parameters/domainVerifiedFilter"
        - $ref: "#/components/parameters/healthFilter"
        - $ref: "#/components/parameters/featuredFilter"
        - name: facet
          in: query
          description: Keys to count values of, repeated or separated by commas. Any filter but `extension` and `featured`.
          schema: {type: array, items: {type: string}}
        - name: facetLimit
          in: query
          description: The most values in each facet.
          schema: {type: integer, minimum: 1, maximum: 100, default: 20}
        - name: sort
          in: query
          description: The order. `updated` puts the newest first.
          schema: {type: string, enum: [relevance, name, updated], default: relevance, x-go-type: wire.Sort}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page of matches.
          content: {application/json: {schema: {$ref: "#/components/schemas/SearchResult"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents:
    get:
      operationId: listAgents
      tags: [Discovery]
      summary: List agents
      description: >-
        Lists the listed agents in order of registration, current to the last commit. Role: anyone.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/tagFilter"
        - $ref: "#/components/parameters/skillFilter"
        - $ref: "#/components/parameters/capabilityFilter"
        - $ref: "#/components/parameters/inputModeFilter"
        - $ref: "#/components/parameters/outputModeFilter"
        - $ref: "#/components/parameters/bindingFilter"
        - $ref: "#/components/parameters/protocolVersionFilter"
        - $ref: "#/components/parameters/authFilter"
        - $ref: "#/components/parameters/extensionFilter"
        - $ref: "#/components/parameters/providerFilter"
        - $ref: "#/components/parameters/domainFilter"
        - $ref: "#/components/parameters/signatureFilter"
        - $ref: "#/components/parameters/versionFilter"
        - $ref: "#/components/parameters/domainVerifiedFilter"
        - $ref: "#/components/parameters/healthFilter"
        - $ref: "#/components/parameters/featuredFilter"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page of summaries.
          content: {application/json: {schema: {$ref: "#/components/schemas/AgentPage"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/cards:
    get:
      operationId: listCards
      tags: [Discovery]
      summary: List cards
      description: >-
        Lists the accepted cards of the listed agents, byte for byte, in order of registration. A page ends early past 4 MiB. Role: anyone.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/tagFilter"
        - $ref: "#/components/parameters/skillFilter"
        - $ref: "#/components/parameters/capabilityFilter"
        - $ref: "#/components/parameters/inputModeFilter"
        - $ref: "#/components/parameters/outputModeFilter"
        - $ref: "#/components/parameters/bindingFilter"
        - $ref: "#/components/parameters/protocolVersionFilter"
        - $ref: "#/components/parameters/authFilter"
        - $ref: "#/components/parameters/extensionFilter"
        - $ref: "#/components/parameters/providerFilter"
        - $ref: "#/components/parameters/domainFilter"
        - $ref: "#/components/parameters/signatureFilter"
        - $ref: "#/components/parameters/versionFilter"
        - $ref: "#/components/parameters/domainVerifiedFilter"
        - $ref: "#/components/parameters/healthFilter"
        - $ref: "#/components/parameters/featuredFilter"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page of cards.
          content: {application/json: {schema: {$ref: "#/components/schemas/CardPage"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/tags:
    get:
      operationId: listTags
      tags: [Discovery]
      summary: List tags
      description: >-
        Lists tags, the commonest first, and completes a prefix. Role: anyone.
      security: [{}, {bearer: []}]
      parameters:
        - name: prefix
          in: query
          description: Only the tags that start with this.
          schema: {type: string}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page of tags.
          content: {application/json: {schema: {$ref: "#/components/schemas/TagPage"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}:
    get:
      operationId: getAgent
      tags: [Discovery]
      summary: Read an agent
      description: >-
        Gives whole skills, findings and crawl state. An agent that is not listed is a 404, except to curators, its
        owner and the publisher who registered it. Role: anyone.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The agent in full.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}
    patch:
      operationId: curateAgent
      tags: [Curation]
      summary: Curate an agent
      description: >-
        Features, tags, annotates or hides an agent. A field that is left out stays as it is. Role: curator.
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Curation"}}}
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteAgent
      tags: [Curation]
      summary: Delete an agent
      description: >-
        Removes an agent and its history. It can be registered again. Role: curator.
      parameters:
        - $ref: "#/components/parameters/id"
        - name: reason
          in: query
          description: Why, for the audit log.
          schema: {type: string}
        - name: revision
          in: query
          description: The agent's `revision` when you looked at it. At any other the request gets 409.
          schema: {type: integer, minimum: 0, maximum: 2147483647}
      responses:
        "204":
          description: Done.
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/card:
    get:
      operationId: getCard
      tags: [Discovery]
      summary: Read a card
      description: >-
        Gives the accepted card byte for byte, so its signature can be verified. The ETag is the card's SHA-256. Role:
        anyone.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/id"
        - name: sha256
          in: query
          description: Another version. The public can read only those that were accepted.
          schema: {type: string}
      responses:
        "200":
          description: The card as its host served it.
          content: {application/json: {}}
        "304": {$ref: "#/components/responses/NotModified"}
        # Not "default", under which generated clients would parse the card as a problem.
        4XX: {$ref: "#/components/responses/Failed"}
        5XX: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/versions:
    get:
      operationId: listVersions
      tags: [Discovery]
      summary: List versions
      description: >-
        Gives an agent's history, newest first. The public sees the accepted versions alone. A page ends early
        once its cards come to 2 MiB. Role: anyone.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/id"
        - name: limit
          in: query
          description: The size of the page.
          schema: {type: integer, minimum: 1, maximum: 100, default: 100}
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page of the versions that are kept.
          content: {application/json: {schema: {$ref: "#/components/schemas/VersionList"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/versions/{number}:
    get:
      operationId: getVersion
      tags: [Discovery]
      summary: Get a version
      description: >-
        Gives one version with its changes whole, where a list has cut them. The public sees the accepted versions
        alone. Role: anyone.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/id"
        - name: number
          in: path
          required: true
          description: The version's number.
          schema: {type: integer}
      responses:
        "200":
          description: The version.
          content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/registrations:
    post:
      operationId: register
      tags: [Publishing]
      summary: Register a domain or a card
      description: >-
        Fetches the cards of a domain, or the one at a URL. A curator's are listed at once, and others wait for
        review. Registering a known card refreshes it. Role: anyone, or on a private registry, publisher or the domain's
        owner; publisher for `private`, `groups` or `credentials`.
      security: [{}, {bearer: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Registration"}}}
      responses:
        "200":
          description: Every agent was known already.
          content: {application/json: {schema: {$ref: "#/components/schemas/Registered"}}}
        "201":
          description: An agent is new.
          content: {application/json: {schema: {$ref: "#/components/schemas/Registered"}}}
        "422": {$ref: "#/components/responses/Refused"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/checks:
    post:
      operationId: check
      tags: [Publishing]
      summary: Check a card
      description: >-
        Reports what this registry would make of a live or a pasted card, and stores nothing. A card that would be
        refused is still a 200. Role: anyone.
      security: [{}, {bearer: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CheckRequest"}}}
      responses:
        "200":
          description: The report.
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/status:
    get:
      operationId: getStatus
      tags: [Publishing]
      summary: Read where a registration stands
      description: >-
        Answers for an agent that is not listed too, and holds nothing of its card. Role: anyone who has the agent's
        id.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The status and its reason.
          content: {application/json: {schema: {$ref: "#/components/schemas/Standing"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/refresh:
    post:
      operationId: refreshAgent
      tags: [Publishing]
      summary: Fetch a card now
      description: >-
        A fetch that fails is still a 200, and shows in `crawl.problem`. Role: anyone; without a token, once a minute
        for each agent.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        default: {$ref: "#/components/responses/Failed"}

  /v1/proofs:
    post:
      operationId: startProof
      tags: [Ownership]
      summary: Start to prove a domain
      description: >-
        Gives a secret to keep and a value to publish. It stores nothing. Role: anyone; publisher on a private
        registry.
      security: [{}, {bearer: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ProofRequest"}}}
      responses:
        "200":
          description: What to publish, and where.
          content: {application/json: {schema: {$ref: "#/components/schemas/Challenge"}}}
        default: {$ref: "#/components/responses/Failed"}

  /v1/proofs/verify:
    post:
      operationId: verifyProof
      tags: [Ownership]
      summary: Finish a proof
      description: >-
        Looks for the published value, and gives an owner's token for that domain alone. Role: anyone; publisher on a
        private registry.
      security: [{}, {bearer: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ProofClaim"}}}
      responses:
        "200":
          description: The token, which is shown this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/Ownership"}}}
        "422": {$ref: "#/components/responses/Refused"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/delist:
    post:
      operationId: delistAgent
      tags: [Ownership]
      summary: Delist an agent
      description: >-
        Unlists an agent until its owner lists or registers it again. Role: the domain's owner.
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/OptionalReason"}}}
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/relist:
    post:
      operationId: relistAgent
      tags: [Ownership]
      summary: List a delisted agent again
      description: >-
        Lifts a delisting, without a fetch. Role: the domain's owner.
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/OptionalReason"}}}
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/move:
    post:
      operationId: moveAgent
      tags: [Ownership]
      summary: Move an agent
      description: >-
        Gives an agent another card URL, and keeps its id and history. Role: curator, or the owner of both domains.
      parameters:
        - $ref: "#/components/parameters/id"
        - name: Target-Authorization
          in: header
          description: "`Bearer` and the owner's token for the new domain. A curator needs none, nor does a move within one domain."
          schema: {type: string}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MoveRequest"}}}
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        "409": {$ref: "#/components/responses/Conflict"}
        "422": {$ref: "#/components/responses/Refused"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/reviews:
    get:
      operationId: listReviews
      tags: [Curation]
      summary: List what waits for review
      description: >-
        Gives new agents and changes, each with its differences and the reasons why it waits. Role: curator.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page of the queue.
          content: {application/json: {schema: {$ref: "#/components/schemas/ReviewPage"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/approve:
    post:
      operationId: approveAgent
      tags: [Curation]
      summary: Approve a version
      description: >-
        Accepts the waiting version that has this hash. Role: curator, or the domain's owner for a change that is
        newer than their proof.
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/reject:
    post:
      operationId: rejectAgent
      tags: [Curation]
      summary: Reject a version
      description: >-
        Turns down the waiting version that has this hash. It does not come back at the next poll. Role: curator.
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Rejection"}}}
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/suspend:
    post:
      operationId: suspendAgent
      tags: [Curation]
      summary: Suspend an agent
      description: >-
        Unlists an agent until it is restored. Role: curator.
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Suspension"}}}
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/agents/{id}/restore:
    post:
      operationId: restoreAgent
      tags: [Curation]
      summary: Restore an agent
      description: >-
        Lists a suspended agent again, or returns what was rejected to the queue. Role: curator.
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/OptionalReason"}}}
      responses:
        "200":
          description: The agent as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/worklists/{list}:
    get:
      operationId: getWorklist
      tags: [Curation]
      summary: Read a worklist
      description: >-
        Gives the agents that need one kind of attention, each in full. Role: curator.
      parameters:
        - name: list
          in: path
          required: true
          description: Which agents.
          schema: {type: string, enum: [waiting, failing, suspended, rejected, gone, delisted], x-go-type: wire.Worklist}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page of agents.
          content: {application/json: {schema: {$ref: "#/components/schemas/AgentPage"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/blocks:
    get:
      operationId: listBlocks
      tags: [Curation]
      summary: List blocked domains
      description: >-
        Gives the blocks with their reasons, 1,000 to a page. Role: curator.
      parameters:
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: The blocks.
          content: {application/json: {schema: {$ref: "#/components/schemas/BlockList"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/blocks/{domain}:
    put:
      operationId: blockDomain
      tags: [Curation]
      summary: Block a domain
      description: >-
        Unlists the agents of a domain and its subdomains, and refuses new ones. Role: curator.
      parameters:
        - $ref: "#/components/parameters/domainName"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RequiredReason"}}}
      responses:
        "204":
          description: Done.
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: unblockDomain
      tags: [Curation]
      summary: Lift a block
      description: >-
        Each agent of the domain stands as it did before. Role: curator.
      parameters:
        - $ref: "#/components/parameters/domainName"
      responses:
        "204":
          description: Done.
        default: {$ref: "#/components/responses/Failed"}

  /v1/audit:
    get:
      operationId: listAudit
      tags: [Curation]
      summary: Read the audit log
      description: >-
        Says who did what, when and why, newest first. Role: curator.
      parameters:
        - name: subject
          in: query
          description: Only the entries about this agent id, domain, token name or webhook id.
          schema: {type: string}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page of entries.
          content: {application/json: {schema: {$ref: "#/components/schemas/AuditPage"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/me:
    get:
      operationId: whoAmI
      tags: [Access]
      summary: Read who is calling
      description: >-
        Says what a token stands for. Role: anyone.
      security: [{}, {bearer: []}]
      responses:
        "200":
          description: The caller.
          content: {application/json: {schema: {$ref: "#/components/schemas/Identity"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/tokens:
    get:
      operationId: listTokens
      tags: [Access]
      summary: List tokens
      description: >-
        Gives the named tokens, revoked ones included, without their secrets. Role: admin.
      responses:
        "200":
          description: The tokens.
          content: {application/json: {schema: {$ref: "#/components/schemas/TokenList"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createToken
      tags: [Access]
      summary: Create a token
      description: >-
        Only its hash is stored. A name can be used once. Role: admin.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TokenRequest"}}}
      responses:
        "201":
          description: The token, whose secret is shown this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/NewToken"}}}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/tokens/{name}:
    delete:
      operationId: revokeToken
      tags: [Access]
      summary: Revoke a token
      description: >-
        Ends a token, and the catalogue sign-ins that were made with it. Role: admin.
      parameters:
        - name: name
          in: path
          required: true
          description: The token's name.
          schema: {type: string}
      responses:
        "204":
          description: Done.
        default: {$ref: "#/components/responses/Failed"}

  /v1/trusted-keys:
    get:
      operationId: listTrustedKeys
      tags: [Access]
      summary: List trusted keys
      description: >-
        Gives the key sets that the operator trusts, by host, up to 1,000 to a page. Role: curator.
      parameters:
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: The key sets.
          content: {application/json: {schema: {$ref: "#/components/schemas/TrustedKeysList"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/trusted-keys/{domain}:
    put:
      operationId: trustKeys
      tags: [Access]
      summary: Trust keys for a host
      description: >-
        Replaces a host's trusted keys, and verifies its cards again. Role: admin.
      parameters:
        - $ref: "#/components/parameters/domainName"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TrustRequest"}}}
      responses:
        "200":
          description: The keys as they are stored.
          content: {application/json: {schema: {$ref: "#/components/schemas/TrustedKeys"}}}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: distrustKeys
      tags: [Access]
      summary: Withdraw trusted keys
      description: >-
        Removes a host's trusted keys, and verifies its cards again. Role: admin.
      parameters:
        - $ref: "#/components/parameters/domainName"
      responses:
        "204":
          description: Done.
        default: {$ref: "#/components/responses/Failed"}

  /v1/changes:
    get:
      operationId: listChanges
      tags: [Changes]
      summary: Read the feed of changes
      description: >-
        Gives changes in commit order, so a reader that follows `nextCursor` misses none. An agent that starts or
        stops meeting the filter is added or removed. Role: anyone.
      security: [{}, {bearer: []}]
      parameters:
        - $ref: "#/components/parameters/tagFilter"
        - $ref: "#/components/parameters/skillFilter"
        - $ref: "#/components/parameters/capabilityFilter"
        - $ref: "#/components/parameters/inputModeFilter"
        - $ref: "#/components/parameters/outputModeFilter"
        - $ref: "#/components/parameters/bindingFilter"
        - $ref: "#/components/parameters/protocolVersionFilter"
        - $ref: "#/components/parameters/authFilter"
        - $ref: "#/components/parameters/extensionFilter"
        - $ref: "#/components/parameters/providerFilter"
        - $ref: "#/components/parameters/domainFilter"
        - $ref: "#/components/parameters/signatureFilter"
        - $ref: "#/components/parameters/versionFilter"
        - $ref: "#/components/parameters/domainVerifiedFilter"
        - $ref: "#/components/parameters/healthFilter"
        - $ref: "#/components/parameters/featuredFilter"
        - $ref: "#/components/parameters/limit"
        - name: cursor
          in: query
          description: An earlier `nextCursor`, or `latest` for the end of the feed. Without one, reading starts at the oldest change that is kept.
          schema: {type: string}
        - name: wait
          in: query
          description: Seconds to wait where there is no change yet.
          schema: {type: integer, minimum: 0, maximum: 60, default: 0}
      responses:
        "200":
          description: The next changes, if any.
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangePage"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        "410": {$ref: "#/components/responses/Expired"}
        default: {$ref: "#/components/responses/Failed"}

  /v1/webhooks:
    get:
      operationId: listWebhooks
      tags: [Changes]
      summary: List webhooks
      description: >-
        Gives the subscribers and how delivery is going, without their secrets. Role: admin.
      responses:
        "200":
          description: The webhooks.
          content: {application/json: {schema: {$ref: "#/components/schemas/WebhookList"}}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createWebhook
      tags: [Changes]
      summary: Create a webhook
      description: >-
        Sends each later change to a URL, in order and at least once, signed as Standard Webhooks specifies. Role:
        admin.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/WebhookRequest"}}}
      responses:
        "201":
          description: The webhook, whose secret is shown this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        default: {$ref: "#/components/responses/Failed"}

  /v1/webhooks/{id}:
    delete:
      operationId: deleteWebhook
      tags: [Changes]
      summary: Delete a webhook
      description: >-
        Stops its deliveries. Role: admin.
      parameters:
        - name: id
          in: path
          required: true
          description: The webhook's id.
          schema: {type: string}
      responses:
        "204":
          description: Done.
        default: {$ref: "#/components/responses/Failed"}

  /v1/webhooks/{id}/adopt:
    post:
      operationId: adoptWebhook
      tags: [Changes]
      summary: Adopt a webhook
      description: >-
        Makes the caller its maker. A webhook that was paused with its maker's token goes on where it stopped. Role: admin.
      parameters:
        - name: id
          in: path
          required: true
          description: The webhook's id.
          schema: {type: string}
      responses:
        "200":
          description: The webhook, without its secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        default: {$ref: "#/components/responses/Failed"}

  /healthz:
    get:
      operationId: getHealth
      tags: [Operations]
      summary: Check that the process runs
      description: >-
        Asks nothing of the database, and has no rate limit. Role: anyone, on a private registry too.
      security: []
      responses:
        "200":
          description: It runs.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Failed"}

  /readyz:
    get:
      operationId: getReadiness
      tags: [Operations]
      summary: Check that the process can serve
      description: >-
        Is a 503 while the search index loads and during shutdown. It has no rate limit. Role: anyone, on a private
        registry too.
      security: []
      responses:
        "200":
          description: It is ready.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Failed"}

  /metrics:
    get:
      operationId: getMetrics
      tags: [Operations]
      summary: Read metrics
      description: >-
        Gives totals alone, and names no agent. Private agents, and requests with a token or a session, are counted only
        for a curator or an admin. Role: anyone.
      security: [{}, {bearer: []}]
      responses:
        "200":
          description: The Prometheus text format.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Failed"}

  /openapi.yaml:
    get:
      operationId: getOpenAPI
      tags: [Operations]
      summary: Read this document
      description: >-
        Describes the API of the running version. Role: anyone, on a private registry too.
      security: [{}, {bearer: []}]
      responses:
        "200":
          description: OpenAPI 3.1.
          content: {application/yaml: {}}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Failed"}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: A named token, an owner's token, or a JWT from the registry's OIDC issuer.

  responses:
    NotModified:
      description: The ETag in If-None-Match is still current.
    Failed:
      description: The request failed, and `detail` says why.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Conflict:
      description: The present state rules this out, as when another version is the waiting one.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Expired:
      description: The feed no longer reaches this cursor.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Refused:
      description: The card or the proof could not be fetched, or will not do.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  parameters:
    id:
      name: id
      in: path
      required: true
      description: The agent's id.
      schema: {type: string}
    domainName:
      name: domain
      in: path
      required: true
      description: A host name, such as acme.com.
      schema: {type: string}
    limit:
      name: limit
      in: query
      description: The size of the page.
      schema: {type: integer, minimum: 1, maximum: 100, default: 20}
    cursor:
      name: cursor
      in: query
      description: The `nextCursor` of the page before, with the same query.
      schema: {type: string}
    tagFilter:
      name: tag
      in: query
      description: A tag of the card, a skill or a curator. In every filter, repeats mean AND and commas mean OR.
      schema: {type: array, items: {type: string}}
    skillFilter:
      name: skill
      in: query
      description: A skill's id.
      schema: {type: array, items: {type: string}}
    capabilityFilter:
      name: capability
      in: query
      description: "`streaming`, `pushNotifications` or `extendedAgentCard`."
      schema: {type: array, items: {type: string}}
    inputModeFilter:
      name: inputMode
      in: query
      description: A media type that the agent takes.
      schema: {type: array, items: {type: string}}
    outputModeFilter:
      name: outputMode
      in: query
      description: A media type that the agent gives.
      schema: {type: array, items: {type: string}}
    bindingFilter:
      name: binding
      in: query
      description: A protocol binding, such as `JSONRPC`, `GRPC` or `HTTP+JSON`.
      schema: {type: array, items: {type: string}}
    protocolVersionFilter:
      name: protocolVersion
      in: query
      description: An A2A version, compared as major.minor.
      schema: {type: array, items: {type: string}}
    authFilter:
      name: auth
      in: query
      description: "`none`, `apiKey`, `http`, `oauth2`, `openIdConnect`, `mtls` or `unknown`."
      schema: {type: array, items: {type: string}}
    extensionFilter:
      name: extension
      in: query
      description: An extension's URI. A comma is part of the value.
      schema: {type: array, items: {type: string}}
    providerFilter:
      name: provider
      in: query
      description: The provider's name. A comma is part of the value.
      schema: {type: array, items: {type: string}}
    domainFilter:
      name: domain
      in: query
      description: The host of the card.
      schema: {type: array, items: {type: string}}
    signatureFilter:
      name: signature
      in: query
      description: "`verified`, `partial`, `unsigned`, `invalid` or `unverifiable`."
      schema: {type: array, items: {type: string}}
    versionFilter:
      name: version
      in: query
      description: The agent's own version.
      schema: {type: array, items: {type: string}}
    domainVerifiedFilter:
      name: domainVerified
      in: query
      description: "`true` or `false`, for whether the domain's owner has proved it."
      schema: {type: array, items: {type: string}}
    healthFilter:
      name: health
      in: query
      description: "`reachable`, `protected`, `not-a2a`, `unreachable` or `unknown`."
      schema: {type: array, items: {type: string}}
    featuredFilter:
      name: featured
      in: query
      description: "`true` or `false`, for whether a curator features it."
      schema: {type: array, items: {type: string}}

  schemas:
    Agent:
      description: A card with what the registry knows of it. Lists give a summary, which cuts long text and leaves out the detail.
      x-go-type: wire.Agent
      type: object
      required: [id, status, domain, cardUrl, sha256, name, description, version, provider, tags, skills, interfaces,
        capabilities, auth, signature, domainVerified, health, updatedAt]
      properties:
        id: {type: string, description: Never changes. Empty in a check.}
        status: {$ref: "#/components/schemas/Status"}
        statusReason: {type: string, description: Why it is not listed.}
        domain: {type: string, description: "The card's host, in lower-case ASCII."}
        cardUrl: {type: string, description: Where the card is fetched from.}
        identifier: {type: string, description: "The one that its publisher's ARD manifest gives it."}
        sha256: {type: string, description: "The hash of the card's bytes, in hex."}
        generation: {type: string, enum: ["0.2", "0.3", "1.0"], description: The shape of the card. Detail.}
        name: {type: string}
        description: {type: string}
        version: {type: string, description: "The agent's own version."}
        provider: {$ref: "#/components/schemas/Provider"}
        documentationUrl: {type: string, description: Detail.}
        iconUrl: {type: string, description: Detail.}
        tags: {type: array, items: {type: string}, description: "Those of the card and its skills, in the publisher's spelling."}
        skills: {type: array, items: {$ref: "#/components/schemas/Skill"}}
        interfaces:
          type: array
          items: {$ref: "#/components/schemas/Interface"}
          description: "The usable endpoints, the preferred one first."
        capabilities: {$ref: "#/components/schemas/Capabilities"}
        inputModes: {type: array, items: {type: string}, description: The default media types. Detail.}
        outputModes: {type: array, items: {type: string}, description: The default media types. Detail.}
        auth: {$ref: "#/components/schemas/Auth"}
        signature: {$ref: "#/components/schemas/Signature"}
        domainVerified: {type: boolean, description: "Whether the domain's owner has proved it."}
        health: {$ref: "#/components/schemas/Health"}
        changeWaiting: {type: boolean, description: A newer card waits for review.}
        behind: {type: boolean, description: "The live card was refused or rejected, so this is an older one."}
        featured: {type: boolean}
        curatorTags: {type: array, items: {type: string}}
        private: {type: boolean, description: "It exists only for curators, its registrant and its groups."}
        updatedAt: {type: string, format: date-time, description: When this version was accepted.}
        revision: {type: integer, description: Rises with every change that a decision could depend on. Detail.}
        actions: {type: array, items: {$ref: "#/components/schemas/Action"}, description: What the caller can do to it now. Detail.}
        groups: {type: array, items: {type: string}, description: "Who sees a private agent. Detail, for those who manage it."}
        curatorNote: {type: string, description: Detail.}
        representativeQueries: {type: array, items: {type: string}, description: "From the publisher's catalogue. Detail."}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}, description: Detail.}
        waiting: {$ref: "#/components/schemas/Waiting"}
        crawl: {$ref: "#/components/schemas/Crawl"}
        probe: {$ref: "#/components/schemas/Probe"}
        createdAt: {type: string, format: date-time, description: When it was first registered. Detail.}
        cut: {type: boolean, description: "In a worklist, the review queue or a catalogue's registration: a very large card is shown in part. `getAgent` has it whole."}

    Status:
      description: Whether an agent is listed, and if not, why. It is empty in a check.
      x-go-type: wire.Status
      type: string
      enum: [pending, listed, rejected, suspended, gone, delisted, ""]

    Health:
      description: What the last probe of the preferred endpoint showed.
      x-go-type: wire.Health
      type: string
      enum: [reachable, protected, not-a2a, unreachable, unknown]

    Verdict:
      description: What a card's signatures establish.
      x-go-type: card.Verdict
      type: string
      enum: [verified, partial, unsigned, invalid, unverifiable]

    AuthType:
      description: A kind of authentication. `unknown` is a scheme that could not be read.
      x-go-type: card.AuthType
      type: string
      enum: [none, apiKey, http, oauth2, openIdConnect, mtls, unknown]

    Provider:
      description: Who offers the agent, as its card says.
      x-go-type: card.Provider
      type: object
      properties:
        organization: {type: string}
        url: {type: string}

    Skill:
      description: One thing that an agent can do. A summary has its id and name alone.
      x-go-type: card.Skill
      type: object
      required: [id, name]
      properties:
        id: {type: string}
        name: {type: string}
        description: {type: string}
        tags: {type: array, items: {type: string}}
        examples: {type: array, items: {type: string}}
        inputModes: {type: array, items: {type: string}}
        outputModes: {type: array, items: {type: string}}
        requirements:
          type: array
          items: {$ref: "#/components/schemas/Requirement"}
          description: "Without any, the card's apply."

    Interface:
      description: An endpoint and how to call it.
      x-go-type: card.Interface
      type: object
      required: [url, binding, protocolVersion, tenant]
      properties:
        url: {type: string}
        binding: {type: string, description: "JSONRPC, GRPC, HTTP+JSON or a custom one."}
        protocolVersion: {type: string, description: As major.minor.}
        tenant: {type: string, description: Empty where the card names none.}

    Capabilities:
      description: The optional parts of A2A that an agent supports.
      x-go-type: card.Capabilities
      type: object
      required: [streaming, pushNotifications, extendedAgentCard]
      properties:
        streaming: {type: boolean}
        pushNotifications: {type: boolean}
        extendedAgentCard: {type: boolean}
        extensions: {type: array, items: {$ref: "#/components/schemas/Extension"}}

    Extension:
      description: An extension of the protocol.
      x-go-type: card.Extension
      type: object
      required: [uri]
      properties:
        uri: {type: string}
        description: {type: string}
        required: {type: boolean, description: A client must support it.}

    Auth:
      description: What a client must bring. A summary has the types alone.
      x-go-type: card.Auth
      type: object
      required: [types]
      properties:
        types: {type: array, items: {$ref: "#/components/schemas/AuthType"}}
        schemes: {type: array, items: {$ref: "#/components/schemas/Scheme"}}
        requirements: {type: array, items: {$ref: "#/components/schemas/Requirement"}, description: Meeting any one is enough.}

    Scheme:
      description: One way to authenticate.
      x-go-type: card.Scheme
      type: object
      required: [name, type]
      properties:
        name: {type: string}
        type: {$ref: "#/components/schemas/AuthType"}
        description: {type: string}
        in: {type: string, description: "Whether an API key goes in a header, the query or a cookie."}
        parameter: {type: string, description: The name that an API key goes under.}
        httpScheme: {type: string, description: "The Authorization scheme, in lower case."}
        bearerFormat: {type: string}
        metadataUrl: {type: string, description: The OpenID Connect or OAuth server metadata.}
        flows: {type: array, items: {$ref: "#/components/schemas/Flow"}}

    Flow:
      description: An OAuth flow.
      x-go-type: card.Flow
      type: object
      required: [type]
      properties:
        type: {type: string, description: "authorizationCode, clientCredentials, deviceCode, implicit or password."}
        authorizationUrl: {type: string}
        deviceAuthorizationUrl: {type: string}
        tokenUrl: {type: string}
        refreshUrl: {type: string}
        pkceRequired: {type: boolean}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}

    Scope:
      description: An OAuth scope.
      x-go-type: card.Scope
      type: object
      required: [name]
      properties:
        name: {type: string}
        description: {type: string}

    Requirement:
      description: Schemes that are needed together. An empty list allows anonymous access.
      x-go-type: card.Requirement
      type: object
      required: [allOf]
      properties:
        allOf: {type: array, items: {$ref: "#/components/schemas/SchemeUse"}}

    SchemeUse:
      description: A scheme, by name, with the scopes that are needed of it.
      x-go-type: card.SchemeUse
      type: object
      required: [scheme]
      properties:
        scheme: {type: string}
        scopes: {type: array, items: {type: string}}

    Signature:
      description: The best of a card's signatures.
      x-go-type: card.Signature
      type: object
      required: [status, keySource, form, unsignedPaths]
      properties:
        status: {$ref: "#/components/schemas/Verdict"}
        keySource: {type: string, enum: [host, trusted, ""], description: Why the key is allowed. Empty without one.}
        form: {type: string, description: The canonical form that was signed.}
        unsignedPaths: {type: array, items: {type: string}, description: JSON pointers to what the signature does not cover.}
        algorithm: {type: string}
        keyId: {type: string}
        keyUrl: {type: string}
        keyThumbprint: {type: string, description: "The key's RFC 7638 thumbprint."}
        reason: {type: string, description: Why it is not verified.}

    Finding:
      description: Something that a publisher should know or fix.
      x-go-type: card.Finding
      type: object
      required: [level, code, pointer, message, remedy]
      properties:
        level: {type: string, enum: [error, warning, note], description: Only an error stops a listing.}
        code: {type: string, description: "Stable, for programs."}
        pointer: {type: string, description: A JSON pointer into the card.}
        message: {type: string}
        remedy: {type: string}

    Waiting:
      description: The version that waits for review.
      x-go-type: wire.Waiting
      type: object
      required: [sha256, since, reasons]
      properties:
        sha256: {type: string}
        since: {type: string, format: date-time}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}

    Reason:
      description: One ground for review.
      x-go-type: card.Reason
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}

    Crawl:
      description: How fetching an agent's card has gone.
      x-go-type: wire.Crawl
      type: object
      required: [lastCheckedAt, lastGoodAt, nextCheckAt, failures, recent]
      properties:
        lastCheckedAt: {type: string, format: date-time}
        lastGoodAt: {type: string, format: date-time}
        nextCheckAt: {type: string, format: date-time}
        failures: {type: integer, description: Checks in a row that gave no good card.}
        problem: {type: array, items: {$ref: "#/components/schemas/Finding"}, description: The errors of the latest check.}
        recent: {type: array, items: {$ref: "#/components/schemas/Fetch"}, description: Newest first.}

    Fetch:
      description: One fetch of a card.
      x-go-type: wire.Check
      type: object
      required: [at, outcome, millis]
      properties:
        at: {type: string, format: date-time}
        outcome: {type: string, enum: [not-modified, unchanged, changed, refused, failed]}
        millis: {type: integer}

    Probe:
      description: One harmless call to the preferred endpoint.
      x-go-type: wire.Probe
      type: object
      required: [health, at, detail]
      properties:
        health: {$ref: "#/components/schemas/Health"}
        at: {type: string, format: date-time}
        detail: {type: string}
        authNotEnforced: {type: boolean, description: "The card demands authentication, and the endpoint answered without any."}

    AgentPage:
      description: One page of agents.
      x-go-type: wire.AgentPage
      type: object
      required: [agents, total]
      properties:
        agents: {type: array, items: {$ref: "#/components/schemas/Agent"}}
        total: {type: integer, description: The exact count over all pages.}
        nextCursor: {type: string, description: Absent on the last page.}

    CardPage:
      description: One page of cards.
      x-go-type: wire.CardList
      type: object
      required: [cards, total]
      properties:
        cards:
          type: array
          items:
            type: object
            required: [id, bytes]
            properties:
              id: {type: string, description: The agent's id.}
              bytes: {type: string, contentEncoding: base64, description: "The card as it was served, in base64."}
        total: {type: integer, description: The exact count over all pages.}
        nextCursor: {type: string, description: Absent on the last page.}

    SearchHit:
      description: An agent's summary, with how well it matches.
      x-go-type: wire.Hit
      allOf:
        - $ref: "#/components/schemas/Agent"
        - type: object
          required: [score, matchedSkills]
          properties:
            score: {type: number, description: "Comparable within one query, and 0 without text."}
            matchedSkills: {type: array, items: {type: string}, description: The ids of up to five skills that match best.}

    SearchResult:
      description: One page of matches, with counts over all pages.
      type: object
      required: [agents, total, facets]
      properties:
        agents: {type: array, items: {$ref: "#/components/schemas/SearchHit"}}
        total: {type: integer, description: The exact count over all pages.}
        nextCursor: {type: string, description: Absent on the last page., x-go-type-skip-optional-pointer: true}
        facets: {type: object, additionalProperties: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}, description: By key.}
        corrections: {type: object, additionalProperties: {type: string}, description: What was searched in place of a word.}

    FacetValue:
      description: A value, and how many agents have it.
      x-go-type: wire.FacetValue
      type: object
      required: [value, label, count]
      properties:
        value: {type: string, description: For use in a filter.}
        label: {type: string, description: "The publishers' spelling."}
        count: {type: integer}

    TagPage:
      description: One page of tags.
      x-go-type: wire.TagPage
      type: object
      required: [tags, total]
      properties:
        tags: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
        total: {type: integer, description: The exact count over all pages.}
        nextCursor: {type: string, description: Absent on the last page.}

    VersionList:
      description: One page of an agent's history.
      x-go-type: wire.VersionPage
      type: object
      required: [versions, total]
      properties:
        versions: {type: array, items: {$ref: "#/components/schemas/Version"}}
        total: {type: integer, description: The exact count over all pages.}
        nextCursor: {type: string, description: Absent on the last page.}

    Version:
      description: One card of an agent that differs in substance from the one before it.
      x-go-type: wire.Version
      type: object
      required: [number, sha256, state, current, version, signatureStatus, seenAt, changes]
      properties:
        number: {type: integer}
        sha256: {type: string}
        state: {type: string, enum: [accepted, waiting, rejected, superseded]}
        current: {type: boolean, description: It is the one that clients get.}
        version: {type: string, description: "The agent's own version."}
        signatureStatus: {$ref: "#/components/schemas/Verdict"}
        seenAt: {type: string, format: date-time}
        acceptedAt: {type: string, format: date-time}
        reasons:
          type: array
          items: {$ref: "#/components/schemas/Reason"}
          description: Why it waited. For those who manage the agent.
        decision: {type: string, description: What was said of it. For those who manage the agent.}
        changes:
          type: array
          items: {$ref: "#/components/schemas/Difference"}
          description: Against the accepted version before it.
        cut: {type: boolean, description: "The changes are over 64 KiB, and shown in part. `getVersion` has them whole."}

    Difference:
      description: One field that two versions disagree on.
      x-go-type: card.Difference
      type: object
      required: [path, kind]
      properties:
        path: {type: string, description: "For people, such as skills[tides].description."}
        kind: {type: string, enum: [added, removed, changed]}
        before: {type: string}
        after: {type: string}

    Registration:
      description: What to register.
      x-go-type: wire.Registration
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, description: "A domain, or the URL of one card."}
        private: {type: boolean, description: True by default where there are groups or credentials.}
        groups: {type: array, items: {type: string}, description: Who may see a private agent.}
        credentials: {$ref: "#/components/schemas/Credentials"}
        previewed:
          type: array
          items: {type: string}
          description: "The digests that checks gave. With it, a curator's registration lists at once only those cards; the others wait."

    Credentials:
      description: What opens a protected card. It is stored encrypted, sent to the card's origin alone, and never returned.
      x-go-type: wire.Credentials
      type: object
      additionalProperties: false
      properties:
        header: {$ref: "#/components/schemas/HeaderCredential"}
        oauth: {$ref: "#/components/schemas/OAuthCredential"}
        certificate: {$ref: "#/components/schemas/CertificateCredential"}

    HeaderCredential:
      description: A request header, such as an API key.
      x-go-type: wire.HeaderCredential
      type: object
      additionalProperties: false
      required: [name, value]
      properties:
        name: {type: string}
        value: {type: string}

    OAuthCredential:
      description: A client of the OAuth client credentials grant.
      x-go-type: wire.OAuthCredential
      type: object
      additionalProperties: false
      required: [tokenUrl, clientId, clientSecret]
      properties:
        tokenUrl: {type: string}
        clientId: {type: string}
        clientSecret: {type: string}
        scopes: {type: array, items: {type: string}}

    CertificateCredential:
      description: A TLS client certificate with its key.
      x-go-type: wire.CertificateCredential
      type: object
      additionalProperties: false
      required: [certificatePem, keyPem]
      properties:
        certificatePem: {type: string}
        keyPem: {type: string}

    Registered:
      description: The result of a registration.
      x-go-type: wire.Registered
      type: object
      required: [domain, agents]
      properties:
        domain: {type: string}
        agents: {type: array, items: {$ref: "#/components/schemas/Agent"}}
        skipped: {type: array, items: {$ref: "#/components/schemas/Skipped"}}
        moreSkipped: {type: integer, description: How many more were left out than `skipped` names.}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}

    Skipped:
      description: A card of the domain that was not registered, where others were.
      x-go-type: wire.Skipped
      type: object
      required: [url, reason]
      properties:
        url: {type: string}
        reason: {type: string}

    Standing:
      description: An agent's status, and what explains it.
      x-go-type: wire.AgentStatus
      type: object
      required: [id, domain, cardUrl, status, revision, actions]
      properties:
        id: {type: string}
        domain: {type: string}
        cardUrl: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        reason: {type: string, description: Why it is not listed.}
        revision: {type: integer}
        actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
        waiting: {$ref: "#/components/schemas/Waiting"}
        rejection: {type: string, description: "Why a card was last rejected, until one is accepted."}
        problem: {type: array, items: {$ref: "#/components/schemas/Finding"}, description: The errors of the latest check.}

    CheckRequest:
      description: Either `url`, or `card` with an optional `host` and `jwks`.
      type: object
      additionalProperties: false
      properties:
        url: {type: string, description: "A domain, or the URL of a card.", x-go-type-skip-optional-pointer: true}
        card: {type: [object, string], x-go-type: json.RawMessage, x-go-type-skip-optional-pointer: true, description: "The card, or a string with its file's text."}
        host: {type: string, description: Where the card would be served., x-go-type-skip-optional-pointer: true}
        jwks: {type: [object, string], x-go-type: json.RawMessage, x-go-type-skip-optional-pointer: true, description: "That host's key set, in either form. Without it, a signed card's is fetched from the host."}

    Report:
      description: What the registry would make of a card.
      x-go-type: wire.Report
      type: object
      required: [isCard, listable, agent, findings]
      properties:
        isCard: {type: boolean}
        listable: {type: boolean}
        agent: {oneOf: [{$ref: "#/components/schemas/Agent"}, {type: "null"}], description: Null for what is no card.}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        digest: {type: string, description: "Names the card, whatever its order of skills or its timestamps, in a registration's `previewed`."}
        serving: {$ref: "#/components/schemas/Serving"}

    Serving:
      description: How a live card is served.
      x-go-type: wire.Serving
      type: object
      required: [url, finalUrl, millis, bytes, contentType, cacheControl, revalidation]
      properties:
        url: {type: string}
        finalUrl: {type: string, description: After redirects.}
        redirects: {type: array, items: {$ref: "#/components/schemas/Redirect"}}
        millis: {type: integer}
        bytes: {type: integer}
        contentType: {type: string}
        cacheControl: {type: string}
        freshSeconds: {type: integer, description: Absent where the headers give no lifetime.}
        etag: {type: string}
        lastModified: {type: string}
        revalidation:
          type: string
          enum: [not-modified, ignored, body-changed, failed, no-validators]
          description: What a conditional request got.
        olderPath: {type: string, enum: [absent, same, different, only], description: What /.well-known/agent.json holds.}

    Redirect:
      description: A URL that answered with a redirect.
      x-go-type: wire.Hop
      type: object
      required: [url, status]
      properties:
        url: {type: string}
        status: {type: integer}

    ProofRequest:
      description: The domain to prove.
      type: object
      additionalProperties: false
      required: [domain]
      properties:
        domain: {type: string}

    Challenge:
      description: Publish `value` as a TXT record at `dnsName` or as a line at `fileUrl`, then present `secret`.
      x-go-type: wire.Challenge
      type: object
      required: [domain, secret, value, dnsName, fileUrl]
      properties:
        domain: {type: string}
        secret: {type: string, description: Never publish this.}
        value: {type: string}
        dnsName: {type: string}
        fileUrl: {type: string}

    ProofClaim:
      description: A domain, and the secret of its challenge.
      type: object
      additionalProperties: false
      required: [domain, secret]
      properties:
        domain: {type: string}
        secret: {type: string}

    Ownership:
      description: A proven domain and the token for it.
      x-go-type: wire.Ownership
      type: object
      required: [domain, method, token]
      properties:
        domain: {type: string}
        method: {type: string, enum: [dns, file]}
        token: {type: string}

    MoveRequest:
      description: Where an agent goes.
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, description: "A domain, or the URL of the card."}
        revision: {$ref: "#/components/schemas/SeenRevision"}

    ReviewPage:
      description: One page of the review queue.
      x-go-type: wire.ReviewPage
      type: object
      required: [reviews, total]
      properties:
        reviews: {type: array, items: {$ref: "#/components/schemas/ReviewItem"}}
        total: {type: integer, description: The exact count over all pages.}
        nextCursor: {type: string, description: Absent on the last page.}

    ReviewItem:
      description: A version that waits, and what it would change.
      x-go-type: wire.ReviewItem
      type: object
      required: [agent, sha256, since, reasons, new, number, changes, findings, signature]
      properties:
        agent: {$ref: "#/components/schemas/Agent"}
        sha256: {type: string, description: Name this to approve or reject it.}
        since: {type: string, format: date-time}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        new: {type: boolean, description: "The agent was never listed, so the changes hold its whole card."}
        number: {type: integer, description: The waiting version's number.}
        changes: {type: array, items: {$ref: "#/components/schemas/Difference"}}
        cut:
          type: boolean
          description: The changes are over 64 KiB, and shown in part. `getVersion` has a change whole, and `getAgent` a new agent.
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        signature: {$ref: "#/components/schemas/Signature"}
        submittedBy: {type: string, description: Who registered the agent.}
        catalog: {type: string, description: The origin whose ARD manifest named it.}
        rejections:
          type: array
          description: The agent's latest ten, newest first.
          items:
            type: object
            required: [reason, at]
            properties:
              reason: {type: string}
              at: {type: string, format: date-time}

    Approval:
      description: The version that was seen and is approved.
      type: object
      additionalProperties: false
      required: [sha256]
      properties:
        sha256: {type: string}
        reason: {type: string, x-go-type-skip-optional-pointer: true}
        revision: {$ref: "#/components/schemas/SeenRevision"}

    Rejection:
      description: The version that was seen and is rejected.
      type: object
      additionalProperties: false
      required: [sha256, reason]
      properties:
        sha256: {type: string}
        reason: {type: string, description: The publisher can read it.}
        revision: {$ref: "#/components/schemas/SeenRevision"}

    SeenRevision:
      description: The agent's `revision` when you looked at it. At any other the request gets 409, unless it repeats the last one.
      type: integer

    Action:
      description: Something that a caller can do to an agent.
      x-go-type: wire.Action
      type: string
      enum: [approve, reject, suspend, restore, curate, delete, delist, relist, refresh, move]

    Note:
      description: Says that a registration did less for an agent than you may expect.
      x-go-type: wire.Note
      type: object
      required: [agentId, code, message]
      properties:
        agentId: {type: string}
        code: {type: string, enum: [not-fetched, not-previewed]}
        message: {type: string}

    Suspension:
      description: Why an agent is suspended. The publisher can read it.
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {type: string}
        revision: {$ref: "#/components/schemas/SeenRevision"}

    RequiredReason:
      description: Why this is done. The publisher can read it.
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {type: string}

    OptionalReason:
      description: Why this is done, for the audit log.
      type: object
      additionalProperties: false
      properties:
        reason: {type: string, x-go-type-skip-optional-pointer: true}
        revision: {$ref: "#/components/schemas/SeenRevision"}

    Curation:
      description: What curators say of an agent, apart from its card.
      x-go-type: wire.Curation
      type: object
      additionalProperties: false
      properties:
        featured: {type: boolean}
        curatorTags: {type: array, items: {type: string}}
        curatorNote: {type: string}
        private: {type: boolean, description: True by default where there are groups.}
        groups: {type: array, items: {type: string}, description: Who may see a private agent.}
        revision: {$ref: "#/components/schemas/SeenRevision"}

    BlockList:
      description: One page of the blocked domains.
      x-go-type: wire.BlockPage
      type: object
      required: [blocks]
      properties:
        blocks: {type: array, items: {$ref: "#/components/schemas/Block"}}
        nextCursor: {type: string, description: Absent on the last page.}

    Block:
      description: A domain that is kept out, with its subdomains.
      x-go-type: wire.Block
      type: object
      required: [domain, reason, createdAt]
      properties:
        domain: {type: string}
        reason: {type: string}
        createdAt: {type: string, format: date-time}

    AuditPage:
      description: One page of the audit log.
      x-go-type: wire.AuditPage
      type: object
      required: [entries]
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        nextCursor: {type: string, description: Absent on the last page.}

    AuditEntry:
      description: One act.
      x-go-type: wire.AuditEntry
      type: object
      required: [at, actor, action, subject]
      properties:
        at: {type: string, format: date-time}
        actor: {type: string}
        action: {type: string, description: Such as agent.delist.}
        subject: {type: string, description: "An agent's id, a domain, a token's name or a webhook's id."}
        detail: {type: string}
        reason: {type: string}

    Identity:
      description: Who is calling.
      type: object
      required: [role]
      properties:
        subject:
          type: string
          description: The name in the audit log. Absent without a token.
          x-go-type-skip-optional-pointer: true
        role: {type: string, enum: [anonymous, reader, publisher, curator, admin], x-go-type: string}
        groups: {type: array, items: {type: string}}
        domain: {type: string, description: "The domain that an owner's token is for.", x-go-type-skip-optional-pointer: true}
        expiresAt: {type: string, format: date-time}
        warning: {type: string, description: Why the identity may have fewer rights than its holder expects., x-go-type-skip-optional-pointer: true}

    TokenList:
      description: The named tokens.
      type: object
      required: [tokens]
      properties:
        tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}

    Token:
      description: A named token, without its secret.
      x-go-type: wire.Token
      type: object
      required: [name, role, createdAt]
      properties:
        name: {type: string}
        role: {type: string, enum: [reader, publisher, curator, admin]}
        groups: {type: array, items: {type: string}}
        createdAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time}
        revokedAt: {type: string, format: date-time}

    TokenRequest:
      description: The token to make.
      x-go-type: wire.TokenRequest
      type: object
      additionalProperties: false
      required: [name, role]
      properties:
        name: {type: string}
        role: {type: string, enum: [reader, publisher, curator, admin]}
        groups: {type: array, items: {type: string}, description: Whose private agents it sees.}
        expiresAt: {type: string, format: date-time, description: "Without one, it lasts until it is revoked."}

    NewToken:
      description: A token with its secret.
      x-go-type: wire.NewToken
      allOf:
        - $ref: "#/components/schemas/Token"
        - type: object
          required: [token]
          properties:
            token: {type: string, description: The secret.}

    TrustedKeysList:
      description: One page of the hosts that have trusted keys.
      x-go-type: wire.TrustedKeysPage
      type: object
      required: [trustedKeys]
      properties:
        trustedKeys: {type: array, items: {$ref: "#/components/schemas/TrustedKeys"}}
        nextCursor: {type: string, description: Absent on the last page.}

    TrustedKeys:
      description: The keys that the operator trusts for one host.
      x-go-type: wire.TrustedKeys
      type: object
      required: [domain, keySet, required]
      properties:
        domain: {type: string}
        keySet: {type: object, description: A JSON Web Key Set.}
        required: {type: boolean, description: "Refuse the host's cards unless one of these keys signed them."}

    TrustRequest:
      description: The keys to trust.
      type: object
      additionalProperties: false
      required: [keySet]
      properties:
        keySet: {type: object, x-go-type: json.RawMessage, description: A JSON Web Key Set.}
        required:
          type: boolean
          description: "Refuse the host's cards unless one of these keys signed them."
          x-go-type-skip-optional-pointer: true

    ChangePage:
      description: The next part of the feed.
      x-go-type: wire.ChangePage
      type: object
      required: [changes, nextCursor, more]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        nextCursor: {type: string, description: "Where to go on, even after an empty page."}
        more: {type: boolean, description: The feed goes on already.}

    Change:
      description: One entry of the feed.
      x-go-type: wire.Change
      type: object
      required: [type, agentId, at, cursor]
      properties:
        type: {type: string, enum: [added, updated, removed]}
        agentId: {type: string}
        sha256: {type: string, description: Of the accepted card. Absent from a removal.}
        at: {type: string, format: date-time}
        cursor: {type: string, description: Goes on after this change.}

    WebhookList:
      description: The subscribers.
      type: object
      required: [webhooks]
      properties:
        webhooks: {type: array, items: {$ref: "#/components/schemas/Webhook"}}

    Webhook:
      description: A subscriber to the feed.
      x-go-type: wire.Webhook
      type: object
      required: [id, url, filter, failures, createdAt, createdBy, paused]
      properties:
        id: {type: string}
        url: {type: string}
        secret: {type: string, description: Signs deliveries. Given only at creation.}
        filter: {type: string}
        groups: {type: array, items: {type: string}}
        failures: {type: integer, description: Failed attempts in a row.}
        lastError: {type: string}
        createdAt: {type: string, format: date-time}
        createdBy: {type: string, description: "Who made it or last adopted it, as the audit log names them."}
        expiresAt: {type: string, format: date-time, description: When it pauses unless it is adopted again.}
        paused: {type: boolean, description: Nothing is delivered until an admin adopts it.}
        pausedReason: {type: string}

    WebhookRequest:
      description: Where to send changes, and which.
      x-go-type: wire.WebhookRequest
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string}
        filter: {type: string, description: "A query string of filters, such as tag=weather&signature=verified."}
        groups: {type: array, items: {type: string}, description: Whose private agents it also hears of.}

    Problem:
      description: An RFC 9457 problem.
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string, description: "Always about:blank, as the status tells the kind."}
        title: {type: string, description: The name of the status.}
        status: {type: integer}
        detail: {type: string, description: "The cause, and what to do next."}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}, description: Why a card was refused.}
