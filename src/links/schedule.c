/* The circle method of round-robin tournaments: with an odd number of places, those whose sum is
 * the round's number meet, and the one left over meets the last member, if there is one. */
#include "rail.h"

uint32_t schedule_length(uint32_t members)
{
    return members < 2 ? 0 : members - (members % 2 == 0);
}

uint32_t schedule_partner(uint32_t members, uint32_t round, uint32_t member)
{
    uint64_t places = schedule_length(members);
    if (!places)
        return member;
    uint32_t left_over = (uint32_t)(round * ((places + 1) / 2) % places);
    if (member == places)
        return left_over;
    if (member == left_over)
        return places < members ? (uint32_t)places : member;
    return (uint32_t)((round + places - member) % places);
}
