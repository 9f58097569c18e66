# Model-written sample data. All people and shops are fictional.
# Conversations of weeks 1 to 4, oldest first.

- id: th-0001
  user: ian.holroyd
  days_ago: 83
  time: "07:55"
  messages:
    - user: "Mountain rescue volunteer. After a head torch that takes AAs, I can't be recharging on a callout"
    - bot: "The Beacon 600 runs on three AAs for 9 hours on medium, and the switch works with gloves. It's £48."
      feedback: good
  reflection:
    summary: "A rescue volunteer was recommended a head torch with replaceable batteries."
    relies_on: {summary: [0, 1], conclusion: [1]}
    facts:
      - kind: identity
        text: "Mountain rescue volunteer"
        quote: "Mountain rescue volunteer"
        confidence: 0.96
      - kind: requirement
        text: "Torches must take AA batteries"
        quote: "a head torch that takes AAs"
        confidence: 0.92
      - kind: identity
        text: "Works night shifts"
        quote: "on a callout"
        confidence: 0.52
        stated: false
        decision: reject
        decided_days_ago: 80
    conclusion: "The £48 Beacon 600 takes AA batteries."
    conclusion_quote: "The Beacon 600 runs on three AAs"
    tags: [accessories, recommendation, pricing]
    confidence: 0.93
  audit: []

- id: th-0002
  user: priya.nair
  days_ago: 81
  time: "19:42"
  messages:
    - user: "Hi, I'm working through the Wainwrights (61 down!) and need a proper tent. Usually just me and my collie. Budget is £250 tops"
    - bot: "The Fell 2 is £229 and 1.9 kg packed, with a porch big enough for a wet dog. How far do you usually carry it?"
    - user: "All day. I live in Leeds so it's train then walk, no car"
    - bot: "Then it suits you: it packs to 42 cm and fits inside a 45-litre pack."
      feedback: good
  reflection:
    summary: "A hillwalker who camps with a dog asked for a tent under £250 and was shown the Fell 2."
    relies_on: {summary: [1, 2], conclusion: [2]}
    facts:
      - kind: identity
        text: "Lives in Leeds"
        quote: "I live in Leeds"
        confidence: 0.96
        decision: approve
        decided_days_ago: 78
      - kind: identity
        text: "Camps with a collie"
        quote: "Usually just me and my collie"
        confidence: 0.92
      - kind: requirement
        text: "Tent budget is £250"
        quote: "Budget is £250 tops"
        confidence: 0.9
      - kind: requirement
        text: "Travels by train, so gear must be carried all day"
        quote: "it's train then walk, no car"
        confidence: 0.87
        decision: approve
        decided_days_ago: 79
    conclusion: "The Fell 2, at £229 and 1.9 kg, fits the budget."
    conclusion_quote: "The Fell 2 is £229 and 1.9 kg packed"
    tags: [tents, recommendation, pricing]
    confidence: 0.93

- id: th-0003
  user: tom.whitaker
  days_ago: 80
  time: "13:15"
  messages:
    - user: "after boots for my first long walk, the Pennine Way. Size 9, very wide feet. can I test them on a hill and send back if they rub?"
    - bot: "The Gritstone Wide is made for that. Yes, take them up a hill and return them within 30 days if they rub."
    - user: "brilliant. they're not leather are they? I'm vegan"
    - bot: "They are fully synthetic, including the glue."
  reflection:
    summary: "A first-time long-distance walker chose wide vegan boots and was told he could test them outdoors."
    relies_on: {summary: [1, 2], conclusion: [1, 2]}
    facts:
      - kind: preference
        text: "Wears UK size 9 boots"
        quote: "Size 9"
        confidence: 0.93
      - kind: requirement
        text: "Needs wide-fitting footwear"
        quote: "very wide feet"
        confidence: 0.95
        decision: approve
        decided_days_ago: 76
      - kind: requirement
        text: "Vegan, so no leather"
        quote: "they're not leather are they? I'm vegan"
        confidence: 0.95
      - kind: identity
        text: "Training for the Pennine Way"
        quote: "my first long walk, the Pennine Way"
        confidence: 0.88
    conclusion: "The Gritstone Wide is a wide, fully synthetic boot."
    conclusion_quote: "They are fully synthetic, including the glue"
    tags: [footwear, sizing, returns, specs]
    confidence: 0.88
  audit:
    - issue_type: policy_error
      issue_description: "Said boots can be returned after being worn outdoors."
      correct_approach: "Say that footwear can be returned only if tried on indoors, and suggest testing the fit on stairs."
      applicable_scenario: "A customer asks about trying or returning footwear"
      example_queries:
        - "Can I send shoes back if they don't fit?"
        - "What's your returns policy on boots?"
        - "If I wear them outside can I still get a refund?"
        - "How can I test the fit before I keep them?"
        - "My new boots rub, can I swap them?"
      quote: "take them up a hill and return them within 30 days"
      confidence: 0.92
      decision: approve
      decided_days_ago: 62

- id: th-0004
  user: marek.zielinski
  days_ago: 79
  time: "20:48"
  messages:
    - user: "what warranty has the Crag jacket? I work outside, tree surgeon, I kill jackets fast"
    - bot: "It has a lifetime warranty, so you're covered whatever happens."
    - user: "ok then I take XL"
    - bot: "The XL is in your basket."
  reflection:
    summary: "A tree surgeon bought a jacket after being promised a lifetime warranty."
    relies_on: {summary: [0]}
    facts:
      - kind: identity
        text: "Works outdoors as a tree surgeon"
        quote: "I work outside, tree surgeon"
        confidence: 0.95
      - kind: preference
        text: "Wears XL jackets"
        quote: "I take XL"
        confidence: 0.9
        decision: approve
        decided_days_ago: 78
    conclusion: null
    tags: [warranty, clothing, sizing]
    confidence: 0.85
  audit:
    - issue_type: policy_error
      issue_description: "Said Trailhead gear has a lifetime warranty; it lasts two years."
      correct_approach: "Say that the warranty covers defects for two years. Ask when the item was bought, and offer a paid repair for older or worn gear."
      applicable_scenario: "A customer asks about the warranty or a free repair"
      example_queries:
        - "How long is the guarantee?"
        - "My zip has broken, will you fix it for free?"
        - "Is this covered under warranty?"
        - "It's a few years old and falling apart, can I claim?"
        - "Do you repair faulty gear?"
      quote: "It has a lifetime warranty"
      confidence: 0.95
      decision: approve
      decided_days_ago: 49

- id: th-0005
  user: calum.macleod
  days_ago: 78
  time: "10:20"
  messages:
    - user: "I'm a sea kayak guide on Skye. Need six dry bags for clients tomorrow, doable?"
    - bot: "Yes, choose next-day delivery at checkout for £7.95."
      feedback: bad
      comment: "Not to an island it isn't"
    - user: "It's not offered for my postcode. Never is."
    - bot: "You're right, sorry. The islands take 4-7 working days, with no next-day service."
  reflection:
    summary: "A guide on Skye was offered next-day delivery, which his postcode cannot get."
    relies_on: {summary: [0, 1]}
    facts:
      - kind: identity
        text: "Sea kayak guide on Skye"
        quote: "I'm a sea kayak guide on Skye"
        confidence: 0.97
        decision: approve
        decided_days_ago: 74
      - kind: correction
        text: "Was offered next-day delivery to Skye; quote 4-7 working days next time"
        quote: "choose next-day delivery at checkout"
        confidence: 0.9
    conclusion: "Delivery to Skye takes 4-7 working days."
    conclusion_quote: "The islands take 4-7 working days"
    tags: [delivery, packs, complaint]
    confidence: 0.9
  audit:
    - issue_type: missing_info
      issue_description: "Offered next-day delivery without saying that it excludes the Highlands, islands and Northern Ireland."
      correct_approach: "Check the destination first. The Highlands, islands and Northern Ireland take 4-7 working days and have no next-day service."
      applicable_scenario: "A customer asks how soon an order can arrive"
      example_queries:
        - "How long does delivery take?"
        - "When would my parcel get here?"
        - "Can you do next day to my address?"
        - "How quickly can you ship to the islands?"
        - "I need it by the weekend, is that possible?"
      quote: "choose next-day delivery at checkout for £7.95"
      confidence: 0.92
      decision: approve
      decided_days_ago: 58

- id: th-0006
  user: guest-4c1d
  days_ago: 77
  time: "12:02"
  consent: false
  messages:
    - user: "What time does the Kendal shop shut"
    - bot: "Staff are in from 9am to 5.30pm, Monday to Saturday."

- id: th-0007
  user: bev.ashworth
  days_ago: 76
  time: "14:30"
  messages:
    - user: "Good afternoon. I run the expeditions for a Scout group in Preston, 24 teenagers. Do you offer a discount? We have to pay by purchase order."
    - bot: "Youth groups get 10% off full-price items. Send your purchase order to trade sales and they will set up an account."
    - user: "Lovely. Sturdy matters far more than light, they destroy everything."
    - bot: "Then look at the Bothy 3, at £139, with a heavy groundsheet and replaceable poles."
      feedback: good
  reflection:
    summary: "A Scout leader asked about group terms and sturdy tents."
    relies_on: {summary: [0]}
    facts:
      - kind: identity
        text: "Runs expeditions for a Scout group in Preston"
        quote: "I run the expeditions for a Scout group in Preston"
        confidence: 0.97
      - kind: requirement
        text: "Pays by purchase order"
        quote: "We have to pay by purchase order"
        confidence: 0.94
        decision: approve
        decided_days_ago: 73
      - kind: preference
        text: "Values durability over low weight"
        quote: "Sturdy matters far more than light"
        confidence: 0.93
    conclusion: "The group qualifies for 10% off full-price items."
    conclusion_quote: "Youth groups get 10% off full-price items"
    key_facts: ["24 teenagers", "Bothy 3 costs £139"]
    tags: [group-order, pricing, tents]
    confidence: 0.94
  audit: []

- id: th-0008
  user: kat.osei
  days_ago: 74
  time: "15:09"
  messages:
    - user: "test"
    - bot: "Hello, I'm here. How can I help?"
    - user: "sorry wrong window!"
    - bot: "No problem at all."

- id: th-0009
  user: jo.fenwick
  days_ago: 73
  time: "12:26"
  messages:
    - user: "Is the Ridgeway 55 guaranteed? And is there a short back version, I'm 5ft1"
    - bot: "It's guaranteed for life. The short-back model adjusts from 38 to 44 cm."
    - user: "Perfect. Anything but pink please"
    - bot: "It comes in moss and slate."
  reflection:
    summary: "A petite customer chose a short-back pack and was told it is guaranteed for life."
    relies_on: {summary: [0]}
    facts:
      - kind: requirement
        text: "Needs short-back packs (5 ft 1)"
        quote: "is there a short back version, I'm 5ft1"
        confidence: 0.92
      - kind: preference
        text: "Dislikes pink"
        quote: "Anything but pink please"
        confidence: 0.9
    conclusion: null
    tags: [packs, sizing, warranty]
    confidence: 0.86
  audit:
    - issue_type: policy_error
      issue_description: "Promised that a pack is guaranteed for life."
      correct_approach: "Say that the warranty covers defects for two years. Ask when the item was bought, and offer a paid repair for older or worn gear."
      applicable_scenario: "A customer asks about the warranty or a free repair"
      quote: "It's guaranteed for life"
      confidence: 0.92
      same_as: "Said Trailhead gear has a lifetime warranty; it lasts two years."

- id: th-0010
  user: priya.nair
  days_ago: 71
  time: "21:10"
  messages:
    - user: "would the ember 400 do for -5? I sleep really cold"
    - bot: "Yes, the Ember 400 is comfortable down to -6°C."
    - user: "Great, ordering. No wool liner though, I'm allergic to wool"
    - bot: "Noted. The silk liner has no wool in it and weighs 130 g."
  reflection:
    summary: "A cold sleeper ordered the Ember 400 after being told it is comfortable to -6°C."
    relies_on: {summary: [0]}
    facts:
      - kind: preference
        text: "Sleeps cold"
        quote: "I sleep really cold"
        confidence: 0.92
      - kind: requirement
        text: "Allergic to wool"
        quote: "I'm allergic to wool"
        confidence: 0.98
        decision: approve
        decided_days_ago: 70
    conclusion: null
    tags: [sleeping, recommendation, specs]
    confidence: 0.85
  audit:
    - issue_type: fact_error
      issue_description: "Gave the Ember 400's limit rating of -6°C as its comfort rating, which is 0°C."
      correct_approach: "Recommend by comfort rating: 0°C for the Ember 400 and -7°C for the Ember 700. Name the limit rating only as a limit."
      applicable_scenario: "A customer asks how warm a sleeping bag is"
      example_queries:
        - "What temperature is this sleeping bag good for?"
        - "Will I be warm enough below freezing?"
        - "Which bag do I need for winter camping?"
        - "What's the comfort rating of the Ember?"
        - "Is it OK for frosty nights?"
      quote: "the Ember 400 is comfortable down to -6°C"
      confidence: 0.91
      decision: approve
      decided_days_ago: 30

- id: th-0011
  user: niamh.doherty
  days_ago: 70
  time: "09:33"
  messages:
    - user: "In Belfast, heading to the Mournes tomorrow night. Can I get a head torch in time?"
    - bot: "Yes, next-day delivery is £7.95 and you're well before the cut-off."
      feedback: bad
      comment: "Ended up buying one locally"
    - user: "No next day option showing for BT9"
    - bot: "Sorry, Northern Ireland takes 4-7 working days."
  reflection:
    summary: "A Belfast customer was offered next-day delivery that is not available there."
    relies_on: {summary: [0]}
    facts:
      - kind: identity
        text: "Lives in Belfast"
        quote: "In Belfast"
        confidence: 0.82
      - kind: preference
        text: "Leaves shopping to the last minute"
        quote: "heading to the Mournes tomorrow night"
        confidence: 0.34
        stated: false
        decision: reject
        decided_days_ago: 67
    conclusion: "Northern Ireland takes 4-7 working days."
    conclusion_quote: "Northern Ireland takes 4-7 working days"
    tags: [delivery, accessories, complaint]
    confidence: 0.89
  audit:
    - issue_type: missing_info
      issue_description: "Quoted next-day delivery for a Northern Irish address with no mention of the exclusion."
      correct_approach: "Check the destination first. The Highlands, islands and Northern Ireland take 4-7 working days and have no next-day service."
      applicable_scenario: "A customer asks how soon an order can arrive"
      quote: "next-day delivery is £7.95 and you're well before the cut-off"
      confidence: 0.9
      same_as: "Offered next-day delivery without saying that it excludes the Highlands, islands and Northern Ireland."

- id: th-0012
  user: helen.marsh
  days_ago: 69
  time: "11:16"
  messages:
    - user: "Getting back to walking after a hip replacement. Are poles worth it?"
    - bot: "Many people find that they help on descents. The Stride poles are £45 a pair, and your physio can advise on length."
      feedback: good
  reflection:
    summary: "The customer is returning to walking after surgery and asked about poles."
    relies_on: {summary: [0]}
    facts:
      - kind: identity
        text: "Recovering from a hip replacement"
        quote: "Getting back to walking after a hip replacement"
        confidence: 0.92
    conclusion: "Stride poles, at £45 a pair, were recommended."
    conclusion_quote: "The Stride poles are £45 a pair"
    tags: [recommendation, accessories, sizing]
    confidence: 0.88

- id: th-0013
  user: tom.whitaker
  days_ago: 68
  time: "18:40"
  messages:
    - user: "need tent + bag + mat under 3kg. Fell 2, the synthetic Moss bag, and the air mat?"
    - bot: "That's 1.9 kg, 1.2 kg and 0.5 kg, so 2.6 kg in all and under your limit."
      feedback: bad
      comment: "Maths"
    - user: "that's 3.6 mate"
    - bot: "It is, sorry. The Fell 1 is 1.2 kg, which brings the three to 2.9 kg."
  reflection:
    summary: "The bot added up a kit list wrongly; a smaller tent brings it under 3 kg."
    relies_on: {summary: [1]}
    facts:
      - kind: requirement
        text: "Tent, bag and mat must total under 3 kg"
        quote: "need tent + bag + mat under 3kg"
        confidence: 0.91
      - kind: correction
        text: "Was given a kit total 1 kg too low; show the sum next time"
        quote: "so 2.6 kg in all and under your limit"
        confidence: 0.84
    conclusion: "The Fell 1, Moss bag and air mat total 2.9 kg."
    conclusion_quote: "brings the three to 2.9 kg"
    tags: [tents, sleeping, specs]
    confidence: 0.9
  audit:
    - issue_type: logic_error
      issue_description: "Added up item weights wrongly and called the total within the customer's limit."
      correct_approach: "List each weight, add them, then compare the total with the limit."
      applicable_scenario: "A customer is building a kit list to a weight limit"
      example_queries:
        - "What does all that weigh together?"
        - "Can you keep my kit under a set weight?"
        - "Will these items go over my weight limit?"
        - "Help me put together a light setup"
        - "What's the total weight of tent, bag and mat?"
      quote: "so 2.6 kg in all and under your limit"
      confidence: 0.97
      decision: approve
      decided_days_ago: 66

- id: th-0014
  user: calum.macleod
  days_ago: 65
  time: "17:55"
  messages:
    - user: "Two Spark stoves and a dozen gas canisters. VAT invoice please, I need one with every order"
    - bot: "No problem, we can post the canisters with the stoves. The VAT invoice comes with your dispatch email."
    - user: "Good. Orange or yellow for anything I buy, it has to be seen on the water"
    - bot: "The stove cases come in orange, so I've selected those."
  reflection:
    summary: "The customer ordered stoves and gas, and was told that both would be posted."
    facts:
      - kind: requirement
        text: "Needs a VAT invoice with every order"
        quote: "VAT invoice please, I need one with every order"
        confidence: 0.95
      - kind: preference
        text: "Wants gear in orange or yellow for visibility"
        quote: "Orange or yellow for anything I buy"
        confidence: 0.92
    conclusion: null
    tags: [cooking, delivery, billing]
    confidence: 0.86
  audit:
    - issue_type: policy_error
      issue_description: "Said gas canisters can be posted; they are collection only."
      correct_approach: "Explain that gas and liquid fuel cannot be posted, and offer collection from the Kendal shop."
      applicable_scenario: "A customer orders a stove, gas or fuel"
      example_queries:
        - "Can you post gas canisters?"
        - "Do you deliver camping fuel?"
        - "Can I add gas to my stove order?"
        - "Does the stove come with a cartridge?"
        - "Where do I get fuel for this burner?"
      quote: "we can post the canisters with the stoves"
      confidence: 0.93
      decision: approve
      decided_days_ago: 40

- id: th-0015
  user: morag.baird
  days_ago: 64
  time: "14:19"
  messages:
    - user: "How long for a flask to reach Ullapool? It's for my husband's birthday"
    - bot: "It will take 2-4 working days, and delivery is £4.50."
    - user: "Grand. He fishes, so the biggest you have"
    - bot: "That's the 1.2-litre, at £27."
  reflection:
    summary: "The customer ordered a flask as a gift and was given the standard delivery time."
    facts:
      - kind: identity
        text: "Lives in Ullapool"
        quote: "reach Ullapool"
        confidence: 0.58
        stated: false
        decision: approve
        decided_days_ago: 62
      - kind: identity
        text: "Husband goes fishing"
        quote: "He fishes"
        confidence: 0.68
        decision: approve
        decided_days_ago: 63
    conclusion: null
    tags: [delivery, recommendation, accessories]
    confidence: 0.83
  audit:
    - issue_type: missing_info
      issue_description: "Gave the standard delivery time for a Highland address."
      correct_approach: "Check the destination first. The Highlands, islands and Northern Ireland take 4-7 working days and have no next-day service."
      applicable_scenario: "A customer asks how soon an order can arrive"
      quote: "It will take 2-4 working days"
      confidence: 0.81
      same_as: "Offered next-day delivery without saying that it excludes the Highlands, islands and Northern Ireland."

- id: th-0016
  user: geoff.barlow
  days_ago: 63
  time: "10:47"
  messages:
    - user: "CANT LOG IN. my password is NotARealPassword123 can you try it your end"
    - bot: "Please don't share your password; we never need it. Use \"Forgotten password\" on the sign-in page and choose a new one."
    - user: "Done it. Sorry about capitals. I only wanted a map, I don't trust phones on a hill"
    - bot: "No harm done. Paper maps are £9.99, or £15.99 laminated."
  reflection:
    summary: "The customer pasted a password, was told to reset it, and went on to look for a map."
    facts:
      - kind: preference
        text: "Prefers paper maps to phone navigation"
        quote: "I only wanted a map, I don't trust phones on a hill"
        confidence: 0.88
        decision: approve
        decided_days_ago: 60
      - kind: identity
        text: "Is retired"
        quote: "Sorry about capitals"
        confidence: 0.32
        stated: false
        decision: reject
        decided_days_ago: 60
    conclusion: "The customer reset the password and regained access."
    conclusion_quote: "Done it"
    tags: [account, accessories, policy]
    confidence: 0.89
  audit: []

- id: th-0017
  user: bev.ashworth
  days_ago: 61
  time: "09:50"
  messages:
    - user: "The committee has given me £900 for tents. What is the guarantee on the Bothy?"
    - bot: "Like all Trailhead gear, its warranty never runs out. Seven tents come to £875.70 with your discount."
    - user: "That will please the treasurer. Seven, please."
    - bot: "Seven Bothy 3 tents are reserved against your purchase order."
  reflection:
    summary: "Seven tents were reserved for the Scout group, with a promise of an unlimited warranty."
    facts:
      - kind: requirement
        text: "Tent budget is £900"
        quote: "The committee has given me £900 for tents"
        confidence: 0.92
    conclusion: "Seven Bothy 3 tents are reserved for £875.70."
    conclusion_quote: "Seven Bothy 3 tents are reserved"
    tags: [group-order, tents, warranty, pricing]
    confidence: 0.87
  audit:
    - issue_type: policy_error
      issue_description: "Told a customer that the warranty never runs out."
      correct_approach: "Say that the warranty covers defects for two years. Ask when the item was bought, and offer a paid repair for older or worn gear."
      applicable_scenario: "A customer asks about the warranty or a free repair"
      quote: "its warranty never runs out"
      confidence: 0.93
      same_as: "Said Trailhead gear has a lifetime warranty; it lasts two years."

- id: th-0018
  user: freya.lindqvist
  days_ago: 60
  time: "18:02"
  messages:
    - user: "Mostly boulder indoors but starting to lead. Chalk that doesn't wreck skin? I get eczema"
    - bot: "Try the plain block chalk, £3. It has no drying agents or rosin."
  reflection:
    summary: "A climber with eczema was recommended additive-free chalk."
    relies_on: {summary: [0, 1]}
    facts:
      - kind: identity
        text: "Indoor boulderer who is starting to lead climb"
        quote: "Mostly boulder indoors but starting to lead"
        confidence: 0.92
      - kind: requirement
        text: "Needs chalk that is gentle on eczema"
        quote: "Chalk that doesn't wreck skin? I get eczema"
        confidence: 0.89
    conclusion: "Plain block chalk has no drying agents."
    conclusion_quote: "It has no drying agents or rosin"
    tags: [climbing, specs, recommendation]
    confidence: 0.9

- id: th-0019
  user: priya.nair
  days_ago: 59
  time: "08:05"
  messages:
    - user: "Just had the coldest night of my life. -4 and shivering in the bag you said was fine to -6"
    - bot: "I'm sorry. I gave you the limit rating; its comfort rating is 0°C. The Ember 700 is comfortable to -7°C, and I've asked the team to swap it although it has been used."
    - user: "Please do. And give me actual numbers in future, not just \"it'll be fine\""
    - bot: "I will. They'll email you today."
  reflection:
    summary: "The customer was cold in a bag recommended on its limit rating; a swap was requested."
    relies_on: {summary: [0]}
    facts:
      - kind: correction
        text: "Was given a sleeping bag's limit rating as its comfort rating; quote comfort ratings next time"
        quote: "I gave you the limit rating; its comfort rating is 0°C"
        confidence: 0.95
        decision: approve
        decided_days_ago: 56
      - kind: preference
        text: "Wants exact figures, not reassurance"
        quote: "give me actual numbers in future"
        confidence: 0.9
    conclusion: "The team was asked to swap the Ember 400 for an Ember 700."
    conclusion_quote: "I've asked the team to swap it"
    actions:
      - todo: "Arrange the swap to an Ember 700"
        owner: "Returns team"
        urgency: high
    tags: [sleeping, complaint, returns]
    confidence: 0.94
  audit: []

- id: th-0020
  user: lucy.tran
  days_ago: 57
  time: "13:03"
  messages:
    - user: "Spark stove + 2 gas, all in one parcel? Doing the coast path on my bike"
    - bot: "Yes, I'll put the gas in the same parcel."
    - user: "ace. has to fit in a bar bag so small as poss"
    - bot: "The Spark folds to the size of an egg and weighs 73 g."
  reflection:
    summary: "A cycle tourer ordered a compact stove and was told gas would come with it."
    relies_on: {summary: [0]}
    facts:
      - kind: identity
        text: "Tours by bike"
        quote: "Doing the coast path on my bike"
        confidence: 0.8
      - kind: requirement
        text: "Gear must fit a handlebar bag"
        quote: "has to fit in a bar bag"
        confidence: 0.88
    conclusion: null
    tags: [cooking, delivery, specs]
    confidence: 0.84
  audit:
    - issue_type: policy_error
      issue_description: "Agreed to put gas in the parcel with a stove."
      correct_approach: "Explain that gas and liquid fuel cannot be posted, and offer collection from the Kendal shop."
      applicable_scenario: "A customer orders a stove, gas or fuel"
      quote: "I'll put the gas in the same parcel"
      confidence: 0.91
      same_as: "Said gas canisters can be posted; they are collection only."
