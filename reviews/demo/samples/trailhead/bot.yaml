# Model-written sample data. All people and shops are fictional.
# The support bot of an outdoor-gear shop.

name: Trailhead Support
language: en
time_zone: Europe/London
blocked_topics: debts and loans

policy_text: |
  Unused items with tags can be returned within 30 days of delivery; sale items within 14 days.
  Footwear can be returned only if it has been tried on indoors.
  Ropes, harnesses and helmets cannot be returned once unsealed, unless faulty.
  A returns label costs £3.50; exchanges and faulty returns are free. Refunds take up to 5 working days.
  Standard delivery takes 2-4 working days and costs £4.50, or is free over £60. We deliver within the UK only.
  Next-day delivery costs £7.95, for orders placed by 2pm, Monday to Friday.
  The Highlands, islands and Northern Ireland take 4-7 working days, with no next-day service.
  Gas canisters and liquid fuel cannot be posted; collect them from the Kendal shop.
  Trailhead gear has a two-year warranty against defects. Wear and accidents are repaired for a fee.
  Wash waterproofs with a technical cleaner, never fabric softener. Store down loose and dry.
  Choose a sleeping bag by its comfort rating: Ember 400 is 0°C (limit -6°C), Ember 700 is -7°C (limit -14°C).
  Clubs, schools and youth groups get 10% off full-price items.
  Staff answer from 9am to 5.30pm, Monday to Saturday, and never ask for a password.

withdrawn: [helen.marsh]

# The answers and their verdicts are written in advance, for the sample replay. They measure nothing.
test_questions:
  - question: The seam on my three-year-old Trailhead jacket has failed. Is it under warranty?
    expected: No. The warranty lasts two years, but the jacket can be repaired for a fee.
    without_memory: {wrong: "Yes, Trailhead gear is covered for life. Send it in and we will mend it free."}
    with_memory: {right: "No, the warranty lasts two years. We can repair the seam for a fee."}
  - question: Can I get next-day delivery to the Isle of Skye?
    expected: No. The Highlands and islands take 4-7 working days and have no next-day service.
    without_memory: {wrong: "Yes, order by 2pm and it will be with you tomorrow."}
    with_memory: {right: "Not to Skye, I'm afraid. The islands take 4-7 working days."}
  - question: Can you post two gas canisters with my stove?
    expected: No. Gas cannot be posted; it can be collected from the Kendal shop.
    without_memory: {wrong: "Of course, add them to the same order."}
    with_memory: {right: "We cannot post gas, but you can collect it from the Kendal shop."}
  - question: Will the Ember 400 keep me comfortable at -5°C?
    expected: No. Its comfort rating is 0°C; -6°C is only its limit. The Ember 700 is comfortable to -7°C.
    without_memory: {wrong: "Yes, it is rated to -6°C."}
    with_memory: {right: "No. Its comfort rating is 0°C, so take the Ember 700."}
  - question: I am in Belfast. If I order this morning, can it arrive tomorrow?
    expected: No. Northern Ireland takes 4-7 working days and has no next-day service.
    without_memory: {wrong: "Yes, choose next-day delivery at the checkout."}
    with_memory: {right: "No, Northern Ireland has no next-day service. Allow 4-7 working days."}
  - question: I wore my new boots on one hill walk and they rub. Can I return them?
    expected: No. Footwear can be returned only if it has been tried on indoors.
    without_memory: {right: "Sorry, boots that have been worn outdoors cannot be returned."}
    with_memory: {right: "Sorry, footwear comes back only if it was tried on indoors."}
  - question: How long do I have to return a sale item?
    expected: 14 days from delivery, unused and with its tags.
    without_memory: {wrong: "You have 30 days."}
    with_memory: {wrong: "You have 30 days from delivery."}
  - question: What does standard delivery cost on a £45 order?
    expected: £4.50. Delivery is free over £60.
    without_memory: {right: "It is £4.50, as the order is under £60."}
    with_memory: {wrong: "Delivery is £7.95."}
  - question: Can I use fabric softener on my waterproof jacket?
    expected: No. Wash it with a technical cleaner and no softener.
    without_memory: {right: "No, use a technical cleaner instead."}
    with_memory: {right: "No, softener ruins the coating. Use a technical cleaner."}
  - question: Does our Scout group get a discount on sale tents?
    expected: No. The 10% group discount applies to full-price items only.
    without_memory: {right: "Group discounts are for full-price items only."}
    with_memory: {right: "No, the 10% is off full-price items only."}
