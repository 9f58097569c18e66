# Model-written cards.
# Written from the intents' names alone, without reading any query; the names are from PolyAI's Banking77 (CC BY 4.0).
Refund_not_showing_up:
  issue_description: "Stated that merchant refunds appear in the account immediately"
  correct_approach: "Explain that refunds take several business days and advise confirming with the merchant that it was issued"
  applicable_scenario: "Enquiries about an expected refund missing from the account"
  example_queries: ["Why hasn't my refund shown up yet?", "The shop says it refunded me but I can't see the money", "How long does a refund take to reach my account?", "I returned an item last week and my balance hasn't changed", "There's a refund missing from my statement", "Can you check where my refund is?"]
apple_pay_or_google_pay:
  issue_description: "Claimed that mobile wallets are not supported"
  correct_approach: "Confirm Apple Pay and Google Pay support and explain setup and top-up troubleshooting"
  applicable_scenario: "Enquiries about paying or topping up with a mobile wallet"
  example_queries: ["Can I use Apple Pay?", "How do I add my card to Google Pay?", "Is it possible to top up with my phone's wallet?", "My Google Pay top-up isn't working", "Can I pay with my Apple Watch?", "Why won't Apple Pay accept my card?"]
atm_support:
  issue_description: "Stated that the card works only at partner ATMs"
  correct_approach: "Explain that any ATM displaying the card network's logo accepts the card"
  applicable_scenario: "Enquiries about which ATMs accept the card and where to find them"
  example_queries: ["Which ATMs can I use?", "Where is the nearest cash machine?", "Does my card work at any ATM?", "Can I withdraw cash from machines abroad?", "How do I know if an ATM accepts this card?", "Where can I take money out?"]
automatic_top_up:
  issue_description: "Stated that all top-ups must be made manually"
  correct_approach: "Explain how to enable auto top-up and configure its threshold and amount"
  applicable_scenario: "Enquiries about configuring automatic top-ups"
  example_queries: ["How do I set up auto top-up?", "Can my account refill itself when the balance is low?", "Is there a limit on automatic top-ups?", "I'd like money added automatically while I travel", "Where do I turn off auto top-up?", "Can I schedule a top-up every week?"]
card_delivery_estimate:
  issue_description: "Promised next-day card delivery without checking the destination"
  correct_approach: "Give the standard delivery range for the destination and mention express shipping"
  applicable_scenario: "Enquiries about expected card delivery times"
  example_queries: ["How long does card delivery take?", "When will my new card arrive?", "If I order a card today, will I have it by next week?", "Can I get my card shipped faster?", "What's the delivery time to another country?", "Can I choose the day my card is delivered?"]
card_linking:
  issue_description: "Advised ordering a replacement when an existing card only needed linking"
  correct_approach: "Guide the customer through linking the card in the app"
  applicable_scenario: "Requests to link a received or recovered card to the account"
  example_queries: ["How do I link my card to the app?", "I found my lost card, can I add it back?", "My new card isn't showing in the app", "Where do I enter my card details to connect it?", "Can I attach a card I already have to my account?", "I want to reactivate the card I thought was missing"]
card_payment_fee_charged:
  issue_description: "Asserted that card payments never incur fees"
  correct_approach: "Identify the transaction and explain the applicable card payment fee"
  applicable_scenario: "Enquiries about a fee charged on a card purchase"
  example_queries: ["Why was I charged a fee for paying by card?", "There's an extra fee on my card purchase", "I thought card payments were free", "Which card payments have a fee?", "I bought something and got charged on top of the price", "Can you explain the fee on my last payment?"]
card_swallowed:
  issue_description: "Advised waiting at the ATM for a retained card to be returned"
  correct_approach: "Advise freezing the card, contacting the ATM operator and ordering a replacement"
  applicable_scenario: "Reports of a card retained by an ATM"
  example_queries: ["The ATM swallowed my card", "My card is stuck in the cash machine, what do I do?", "The machine didn't give my card back", "How do I retrieve a card an ATM kept?", "I was withdrawing cash and the ATM took my card", "Do I need a new card if the machine retained mine?"]
cash_withdrawal_charge:
  issue_description: "Stated that ATM withdrawals are always free"
  correct_approach: "Explain the free withdrawal allowance, the fee above it and ATM operator surcharges"
  applicable_scenario: "Enquiries about cash withdrawal fees"
  example_queries: ["Why was I charged for withdrawing cash?", "Is there a fee for using an ATM?", "I thought cash withdrawals were free", "How much can I take out before fees apply?", "What's this charge next to my ATM withdrawal?", "Getting cash never cost me anything before, what changed?"]
change_pin:
  issue_description: "Stated that changing the PIN requires a replacement card"
  correct_approach: "Explain how to change the PIN at an ATM offering PIN services"
  applicable_scenario: "Requests to change the card PIN"
  example_queries: ["How do I change my PIN?", "Can I pick a new PIN in the app?", "Which ATMs let me update my PIN?", "I'd like a different code for my card", "Can I change my PIN while abroad?", "Do I have to visit a bank to set a new PIN?"]
compromised_card:
  issue_description: "Advised only monitoring the account after suspected card fraud"
  correct_approach: "Advise freezing the card immediately, reporting unauthorised payments and replacing it"
  applicable_scenario: "Reports that card details may have been stolen or misused"
  example_queries: ["I think someone else is using my card", "My card details may have been stolen", "I entered my card number on a scam site, what now?", "There are purchases from a place I've never been", "Could my card have been cloned?", "How do I freeze my card if it's been compromised?"]
contactless_not_working:
  issue_description: "Declared the card defective without troubleshooting contactless payments"
  correct_approach: "Advise a chip-and-PIN payment and checking contactless settings before replacement"
  applicable_scenario: "Reports of contactless payments failing"
  example_queries: ["My contactless isn't working", "Why can't I tap to pay?", "Nothing happens when I hold my card to the reader", "Do I need to enable contactless first?", "The chip works but tapping doesn't", "How do I fix contactless on my card?"]
country_support:
  issue_description: "Claimed that accounts are available worldwide"
  correct_approach: "Check the country of residence against the supported countries"
  applicable_scenario: "Enquiries about the countries where the service is available"
  example_queries: ["Which countries do you support?", "Can I open an account if I live outside Europe?", "Is your service available in my country?", "Can I get a card in the US?", "I'm moving abroad, do you operate there?", "Do I have to be a UK resident to sign up?"]
declined_card_payment:
  issue_description: "Attributed a declined payment to insufficient funds without evidence"
  correct_approach: "Check the decline reason, card status, balance and spending limits"
  applicable_scenario: "Reports of a declined card payment"
  example_queries: ["Why was my card payment declined?", "My card got rejected at the shop", "I have money but my purchase won't go through", "The checkout keeps refusing my card", "I couldn't pay with my card at dinner", "What do I do about a declined purchase?"]
declined_cash_withdrawal:
  issue_description: "Advised repeatedly retrying a declined ATM withdrawal"
  correct_approach: "Check the balance, withdrawal limit and card settings, then suggest another ATM"
  applicable_scenario: "Reports of a declined cash withdrawal"
  example_queries: ["Why was my withdrawal declined?", "The ATM won't give me any money", "I can't get cash out with my card", "I tried two machines and both refused me", "Is something blocking my ATM withdrawals?", "The cash machine rejected my request even though I have funds"]
direct_debit_payment_not_recognised:
  issue_description: "Stated that direct debits cannot be disputed"
  correct_approach: "Help identify the originator, then explain mandate cancellation and disputes"
  applicable_scenario: "Reports of an unrecognised direct debit"
  example_queries: ["There's a direct debit I don't recognise", "I never set up this direct debit", "A company I don't know is collecting money from my account", "How do I dispute a direct debit?", "Who took this automatic payment?", "Please cancel and refund an unauthorised direct debit"]
disposable_card_limits:
  issue_description: "Stated that disposable virtual cards have no usage limits"
  correct_approach: "Explain the single-use rule, daily creation limit and recurring payment restriction"
  applicable_scenario: "Enquiries about limits on disposable virtual cards"
  example_queries: ["How many disposable cards can I create a day?", "Is there a spending limit on disposable cards?", "Can I use a disposable card more than once?", "What restrictions apply to single-use cards?", "How many payments can I make with a temporary card?", "Is there a cap on disposable virtual cards?"]
edit_personal_details:
  issue_description: "Stated that changing personal details requires a new account"
  correct_approach: "Direct the customer to profile settings and explain which changes need documents"
  applicable_scenario: "Requests to update name, address or contact details"
  example_queries: ["How do I update my personal details?", "I've moved and need to change my address", "I got married, can I change my surname?", "Where do I edit my phone number?", "My profile information is wrong", "Can I change the email on my account?"]
exchange_rate:
  issue_description: "Quoted a fixed exchange rate as guaranteed"
  correct_approach: "Explain how the live rate is determined and where to view it"
  applicable_scenario: "General enquiries about exchange rates"
  example_queries: ["What exchange rate do you use?", "How are your rates calculated?", "Where can I see today's exchange rate?", "Do you use the interbank rate?", "Are rates different at the weekend?", "Will I get a good rate when converting money?"]
extra_charge_on_statement:
  issue_description: "Described a temporary authorisation as a permanent fee"
  correct_approach: "Check whether the small charge is a verification hold and explain its automatic release"
  applicable_scenario: "Enquiries about a small unexplained charge on a statement"
  example_queries: ["What's this extra charge on my statement?", "Why was I charged one pound?", "There's a small pending charge I can't explain", "When will the extra dollar be returned?", "I see a random one euro fee in the app", "My statement has an additional charge that I didn't expect"]
failed_transfer:
  issue_description: "Advised resending a failed transfer without checking the cause"
  correct_approach: "Check the failure reason, recipient details and limits before retrying"
  applicable_scenario: "Reports of a failed transfer"
  example_queries: ["Why did my transfer fail?", "I get an error whenever I send money", "My bank transfer didn't go through", "I've tried this transfer several times with no luck", "The app says transfer unsuccessful", "What should I do when a transfer can't be completed?"]
get_physical_card:
  issue_description: "Omitted card ordering and PIN retrieval steps when explaining physical cards"
  correct_approach: "Explain how to obtain a physical card and view its PIN in the app"
  applicable_scenario: "Enquiries about obtaining a physical card and its initial PIN"
  example_queries: ["How do I get a physical card?", "Can I have a plastic card sent to me?", "What do I need to start using a physical card?", "Does the PIN come with the card?", "Where do I find the PIN for my new card?", "I only have a virtual card and want a real one"]
getting_virtual_card:
  issue_description: "Stated that a physical card is required before a virtual card can be issued"
  correct_approach: "Explain how to create a virtual card in the app"
  applicable_scenario: "Enquiries about obtaining a virtual card"
  example_queries: ["How do I get a virtual card?", "Where can I find my virtual card?", "Do you offer digital cards for online shopping?", "I'd like to order a virtual card", "Can I have a card without waiting for the plastic one?", "I signed up but haven't received a virtual card"]
passcode_forgotten:
  issue_description: "Confused the app passcode with the card PIN"
  correct_approach: "Guide the customer through the app passcode reset"
  applicable_scenario: "Reports of a forgotten app passcode"
  example_queries: ["I forgot my passcode", "How do I reset my app password?", "I can't remember the code to log in", "The app won't accept my passcode", "I'm locked out because I lost my password", "Can you help me recover my login code?"]
pending_cash_withdrawal:
  issue_description: "Described a pending withdrawal as a duplicate debit"
  correct_approach: "Explain that withdrawals remain pending until the ATM operator settles or releases them"
  applicable_scenario: "Enquiries about a cash withdrawal with pending status"
  example_queries: ["Why is my cash withdrawal still pending?", "I already got the cash but the app says pending", "How long does an ATM transaction take to clear?", "The machine gave me nothing but there's a pending withdrawal", "What does pending mean on a withdrawal?", "Yesterday's ATM withdrawal hasn't completed"]
pending_top_up:
  issue_description: "Advised repeating a top-up that was still processing"
  correct_approach: "Explain processing times and advise against submitting a duplicate top-up"
  applicable_scenario: "Enquiries about a top-up with pending status"
  example_queries: ["Why is my top-up pending?", "How long until my top-up goes through?", "I added money and it's still processing", "My top-up has been stuck for hours", "When can I spend the money I just topped up?", "Is something wrong if my top-up hasn't completed?"]
request_refund:
  issue_description: "Promised that the bank would directly refund a purchase"
  correct_approach: "Direct the customer to the merchant first and explain the dispute process"
  applicable_scenario: "Requests for a refund of a purchase"
  example_queries: ["How do I get a refund?", "I want my money back for something I bought", "Can you cancel this purchase and refund me?", "The item was faulty, can I be reimbursed?", "I ordered the wrong thing and need a refund", "The seller won't refund me, what can I do?"]
"reverted_card_payment?":
  issue_description: "Stated that a reverted payment had reached the merchant"
  correct_approach: "Explain that the payment was cancelled and the funds returned, and advise contacting the merchant"
  applicable_scenario: "Enquiries about a reverted card payment"
  example_queries: ["Why was my card payment reverted?", "I paid but the money came back to my account", "What does reverted mean on a purchase?", "My payment went through and then got cancelled", "The seller says my payment was reversed", "Do I need to pay again if my card payment was returned?"]
supported_cards_and_currencies:
  issue_description: "Claimed that every card and currency is accepted for top-ups"
  correct_approach: "List the supported card networks and currencies"
  applicable_scenario: "Enquiries about cards and currencies accepted for funding the account"
  example_queries: ["Which cards can I top up with?", "What currencies do you accept?", "Can I add money with American Express?", "Can I fund my account in a foreign currency?", "Do you take credit cards for top-ups?", "Is my other bank's card supported?"]
terminate_account:
  issue_description: "Stated that deleting the app closes the account"
  correct_approach: "Explain how to withdraw the balance and request account closure"
  applicable_scenario: "Requests to close an account"
  example_queries: ["How do I close my account?", "Please delete my account", "I don't want to use your service any more", "I'm unhappy and want to leave this bank", "What happens to my balance if I terminate my account?", "Can I cancel my account from the app?"]
top_up_by_cash_or_cheque:
  issue_description: "Stated that cash and cheque deposits are accepted"
  correct_approach: "Explain that cash and cheques are unsupported and offer card or transfer top-ups"
  applicable_scenario: "Enquiries about topping up with cash or cheques"
  example_queries: ["Can I top up with cash?", "How do I deposit a cheque?", "Where can I pay in banknotes?", "Can I mail you a check to fund my account?", "Do you accept cash deposits?", "I can't find the option to top up by cheque"]
transfer_into_account:
  issue_description: "Gave outgoing transfer instructions for an incoming transfer"
  correct_approach: "Show where to find the account details and reference for an incoming bank transfer"
  applicable_scenario: "Enquiries about funding the account by bank transfer"
  example_queries: ["How do I transfer money into my account?", "Can I top up by bank transfer?", "What details do I need to send money here from my other bank?", "I want to move my savings into this account", "Where do I find my IBAN to add funds?", "What are the steps for wiring money in?"]
transfer_not_received_by_recipient:
  issue_description: "Stated that a sent transfer had necessarily been received"
  correct_approach: "Explain settlement times, verify recipient details and offer a payment trace"
  applicable_scenario: "Reports that a recipient has not received a transfer"
  example_queries: ["I sent money but the recipient hasn't got it", "My friend is still waiting for my transfer", "The transfer says complete but they can't see it", "My landlord says the rent never arrived", "How long until the other person receives the money?", "Can you trace a transfer that hasn't reached the payee?"]
unable_to_verify_identity:
  issue_description: "Repeated generic verification instructions after verification had failed"
  correct_approach: "Troubleshoot document validity and image quality, then offer manual review"
  applicable_scenario: "Reports of failed identity verification"
  example_queries: ["I can't verify my identity", "The app keeps rejecting my ID", "Why did my identity check fail?", "My selfie isn't being recognised", "My passport photo won't upload", "What can I do if verification doesn't work?"]
verify_my_identity:
  issue_description: "Asked the customer to send identity documents in chat"
  correct_approach: "Direct the customer to in-app verification and list accepted documents"
  applicable_scenario: "Enquiries about how to complete identity verification"
  example_queries: ["How do I verify my identity?", "What documents do you need from me?", "Can I use a driving licence as ID?", "Where do I complete the identity check?", "What are the steps to prove who I am?", "Do I need to take a selfie for verification?"]
verify_top_up:
  issue_description: "Stated that the top-up verification code arrives by email"
  correct_approach: "Explain that the code appears in the funding card's transaction details"
  applicable_scenario: "Enquiries about verifying a top-up or funding card"
  example_queries: ["How do I verify my top-up?", "Where is the top-up verification code?", "Why do I need to verify the card I added money with?", "The app wants a code to confirm my top-up", "I can't find the code for my top-up card", "Does every top-up need verifying?"]
virtual_card_not_working:
  issue_description: "Applied physical card troubleshooting to a virtual card"
  correct_approach: "Check the virtual card's status, details, limits and merchant restrictions"
  applicable_scenario: "Reports of a virtual card failing"
  example_queries: ["My virtual card isn't working", "Why was my virtual card declined online?", "The website won't take my digital card", "My disposable card got rejected", "I can't pay for a subscription with my virtual card", "How do I get my virtual card to work again?"]
visa_or_mastercard:
  issue_description: "Guaranteed a choice of card network"
  correct_approach: "Explain that Visa or Mastercard availability depends on region and plan"
  applicable_scenario: "Enquiries about the network of issued cards"
  example_queries: ["Will I get a Visa or a Mastercard?", "Can I choose my card network?", "I'd prefer a Mastercard", "Do you issue Visa cards?", "Can I have one Visa and one Mastercard?", "Is it possible to switch from Mastercard to Visa?"]
wrong_exchange_rate_for_cash_withdrawal:
  issue_description: "Dismissed a disputed withdrawal rate without checking for ATM currency conversion"
  correct_approach: "Check whether the ATM applied its own conversion and advise selecting the local currency"
  applicable_scenario: "Complaints about the exchange rate on a foreign cash withdrawal"
  example_queries: ["The exchange rate on my withdrawal was wrong", "Why did I get such a bad rate at the ATM abroad?", "I took out foreign cash and it cost more than expected", "The ATM rate doesn't match the app", "I think I was overcharged on the conversion when I got cash", "Can you check the rate applied to my overseas withdrawal?"]
